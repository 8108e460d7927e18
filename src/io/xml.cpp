#include "io/xml.hpp"

#include <algorithm>
#include <sstream>

namespace glconv::io::xml {
namespace {

bool is_named(Node node, std::string_view name) {
  return node.type() == pugi::node_element && (name.empty() || local_name(node.name()) == name);
}

struct Walker : pugi::xml_tree_walker {
  std::string_view name;
  std::vector<Node> found;
  int deepest = 0;

  bool for_each(Node& node) override {
    deepest = std::max(deepest, depth());
    if (is_named(node, name)) found.push_back(node);
    return true;
  }
};

}  // namespace

bool parse(std::string_view text, pugi::xml_document& document) {
  constexpr unsigned keep = pugi::parse_comments | pugi::parse_pi | pugi::parse_ws_pcdata;
  if (!document.load_buffer(text.data(), text.size(), pugi::parse_default | keep)) return false;
  // Removing a node takes stack in proportion to its depth.
  constexpr int most_depth = 200;
  Walker walker;
  document.traverse(walker);
  return walker.deepest <= most_depth;
}

std::string print(const pugi::xml_document& document) {
  std::ostringstream stream;
  document.save(stream, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
  return stream.str();
}

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

std::string_view namespace_of(Node element, std::string_view name) {
  const std::size_t colon = name.find(':');
  const std::string declaration =
      colon == name.npos ? "xmlns" : "xmlns:" + std::string(name.substr(0, colon));
  for (; element; element = element.parent()) {
    if (const pugi::xml_attribute uri = element.attribute(declaration.c_str())) return uri.value();
  }
  return {};
}

std::vector<Node> children(Node parent, std::string_view name) {
  std::vector<Node> found;
  for (const Node child : parent.children()) {
    if (is_named(child, name)) found.push_back(child);
  }
  return found;
}

std::vector<Node> descendants(Node ancestor, std::string_view name) {
  Walker walker;
  walker.name = name;
  ancestor.traverse(walker);
  return walker.found;
}

void set(Node element, const char* attribute, const std::string& value) {
  if (!element.attribute(attribute)) element.append_attribute(attribute);
  element.attribute(attribute).set_value(value.c_str());
}

bool remove(const std::vector<Node>& nodes) {
  // Backwards, so that none is freed with its ancestor before its turn.
  std::for_each(nodes.rbegin(), nodes.rend(), [](Node node) { node.parent().remove_child(node); });
  return !nodes.empty();
}

bool is_text(const std::string& bytes) {
  const auto is_control = [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\r'; };
  return std::ranges::none_of(bytes, is_control) && pugi::as_utf8(pugi::as_wide(bytes)) == bytes;
}

}  // namespace glconv::io::xml
