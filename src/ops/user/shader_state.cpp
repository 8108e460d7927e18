#include "ops/user/shader_state.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "core/fail.hpp"
#include "ops/user/uniforms.hpp"
#include "shader/tokens.hpp"

namespace glconv {
namespace user {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 20;

std::string bare_code(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::string code = shader::without_comments(text);
  std::erase(code, '\r');
  if (const std::size_t at = code.find("#version"); at != code.npos) code.erase(at, code.find('\n', at) - at);
  return code + "\n";
}

}  // namespace

ShaderState::ShaderState(std::string_view text, std::string name) : name_(std::move(name)) {
  if (text.size() > most_bytes) fail("{} is longer than the limit of 1 MiB for a shader", name_);
  code_ = bare_code(text);
  if (code_.find('\0') != code_.npos) fail("{} is not GLSL text in ASCII or UTF-8", name_);
  if (const int line = line_of_function("main")) {
    fail("{}:{}: glconv supplies main(); define vec4 pixel(ivec2 at) instead", name_, line);
  }
  if (line_of_function("pixel") == 0) fail("{} does not define vec4 pixel(ivec2 at)", name_);
  has_loops_ = std::ranges::any_of(shader::tokens_of(code_), [](const shader::Token& token) {
    return token.text == "for" || token.text == "while";
  });
  parameters_ = std::make_shared<const Parameters>(declared_parameters(code_, name_));
}

int ShaderState::line_of_function(std::string_view function) const {
  const std::vector<shader::Token> tokens = shader::tokens_of(code_);
  const auto found = std::ranges::adjacent_find(tokens, [&](const auto& first, const auto& next) {
    return first.text == function && next.text == "(";
  });
  return found == tokens.end() ? 0 : found->line;
}

std::shared_ptr<const Parameters> ShaderState::parameters() const {
  const std::lock_guard lock(mutex_);
  return parameters_;
}

void ShaderState::set(std::string_view parameter, std::vector<double> value) {
  const std::lock_guard lock(mutex_);
  Parameters changed = *parameters_;
  set_in(changed, parameter, std::move(value));
  parameters_ = std::make_shared<const Parameters>(std::move(changed));
}

void ShaderState::set_in(Parameters& parameters, std::string_view parameter,
                         std::vector<double> value) const {
  const auto found = std::ranges::find(parameters, parameter, &ShaderParameter::name);
  if (found == parameters.end()) {
    std::string names;
    for (const ShaderParameter& one : parameters) names += (names.empty() ? "" : ", ") + one.name;
    fail<InvalidArgument>("{} has no parameter '{}'; it has {}", name_, parameter,
                          names.empty() ? "none" : names);
  }
  assign(*found, std::move(value));
}

}  // namespace user

UserShader::UserShader(std::string_view text, std::string name)
    : state_(std::make_shared<user::ShaderState>(text, std::move(name))) {}

UserShader UserShader::load(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail("cannot read {}: {}", file.string(), std::strerror(errno));
  // One byte beyond the limit is enough to have the file refused, however long it is.
  std::string text(user::most_bytes + 1, '\0');
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  return UserShader(text, file.string());
}

const std::string& UserShader::name() const { return state_->name(); }

std::vector<ShaderParameter> UserShader::parameters() const { return *state_->parameters(); }

UserShader& UserShader::set(std::string_view parameter, std::vector<double> value) {
  state_->set(parameter, std::move(value));
  return *this;
}

}  // namespace glconv
