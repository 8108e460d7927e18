#pragma once

#include <pugixml.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace glconv::io::xml {

using Node = pugi::xml_node;

/// False if the text is not well-formed. Comments and spacing are kept.
bool parse(std::string_view text, pugi::xml_document& document);
/// In UTF-8, with no declaration.
std::string print(const pugi::xml_document& document);

/// Without its prefix.
std::string_view local_name(std::string_view name);
/// The namespace of this name, as it is declared at this element.
std::string_view namespace_of(Node element, std::string_view name);
/// These find elements by local name. With no name, they find all.
std::vector<Node> children(Node parent, std::string_view name = "");
std::vector<Node> descendants(Node ancestor, std::string_view name = "");

/// Adds the attribute if it is missing.
void set(Node element, const char* attribute, const std::string& value);
/// Takes nodes in the order of the document, and returns whether there were any.
bool remove(const std::vector<Node>& nodes);

/// Whether it is UTF-8 with no control characters but those of spacing, as XML and PNG require.
bool is_text(const std::string& bytes);

}  // namespace glconv::io::xml
