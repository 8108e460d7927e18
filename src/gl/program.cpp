#include "gl/program.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "shader/decoys.hpp"

namespace glconv::gl {
namespace {

void attach_stage(const GladGLContext& api, GLuint program, GLenum stage, const std::string& text) {
  const GLuint shader = api.CreateShader(stage);
  const char* start = text.c_str();
  api.ShaderSource(shader, 1, &start, nullptr);
  api.CompileShader(shader);
  api.AttachShader(program, shader);
  api.DeleteShader(shader);
}

std::string read_log(GLuint object, PFNGLGETSHADERIVPROC query, PFNGLGETSHADERINFOLOGPROC read) {
  GLint length = 0;
  query(object, GL_INFO_LOG_LENGTH, &length);
  std::string log(std::max(length, 1), '\0');
  read(object, static_cast<GLsizei>(log.size()), &length, log.data());
  return log.substr(0, length);
}

}  // namespace

Program::Program(Context& context, shader::Source source, std::string key, const DiskCache& binaries)
    : context_(context),
      source_(std::move(source)),
      key_(std::move(key)),
      binaries_(binaries),
      program_(context, ObjectKind::program) {
  ++context.counters().programs_built;
  finished_ = usable_ = load_binary();
  if (!finished_) start_compiling();
}

void Program::use() {
  if (!finished_) finish_compiling();
  if (!usable_) throw CompileError(log_);
  context_.api().UseProgram(program_.name());
}

GLint Program::location(std::string_view uniform) {
  if (const auto known = locations_.find(uniform); known != locations_.end()) return known->second;
  const std::string name(uniform);
  return locations_[name] = context_.api().GetUniformLocation(program_.name(), name.c_str());
}

bool Program::linked() const {
  GLint status = GL_FALSE;
  context_.api().GetProgramiv(program_.name(), GL_LINK_STATUS, &status);
  return status == GL_TRUE;
}

bool Program::load_binary() {
  const auto entry = context_.caps().program_binaries ? binaries_.get(key_) : std::nullopt;
  GLenum format = 0;
  if (!entry || entry->size() <= sizeof format) return false;
  std::memcpy(&format, entry->data(), sizeof format);
  context_.check("loading a program");
  context_.api().ProgramBinary(program_.name(), format, entry->data() + sizeof format,
                               static_cast<GLsizei>(entry->size() - sizeof format));
  // A driver may refuse a binary at any time, with or without an error.
  return context_.api().GetError() == GL_NO_ERROR && linked();
}

void Program::store_binary() const {
  GLint bytes = 0;
  context_.api().GetProgramiv(program_.name(), GL_PROGRAM_BINARY_LENGTH, &bytes);
  if (bytes == 0) return;
  GLenum format = 0;
  std::string entry(sizeof format + bytes, '\0');
  context_.api().GetProgramBinary(program_.name(), bytes, nullptr, &format, entry.data() + sizeof format);
  std::memcpy(entry.data(), &format, sizeof format);
  binaries_.put(key_, entry);
}

void Program::start_compiling() {
  const GladGLContext& api = context_.api();
  if (source_.stage == shader::Stage::compute) {
    attach_stage(api, program_.name(), GL_COMPUTE_SHADER,
                 context_.caps().needs_decoys() ? shader::with_decoy_uniforms(source_.text) : source_.text);
  } else {
    attach_stage(api, program_.name(), GL_VERTEX_SHADER, shader::covering_vertex_shader());
    attach_stage(api, program_.name(), GL_FRAGMENT_SHADER, source_.text);
  }
  if (context_.caps().program_binaries) {
    api.ProgramParameteri(program_.name(), GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
  }
  api.LinkProgram(program_.name());
}

void Program::finish_compiling() {
  const GladGLContext& api = context_.api();
  finished_ = true;
  usable_ = linked();
  std::array<GLuint, 2> shaders{};
  GLsizei count = 0;
  api.GetAttachedShaders(program_.name(), shaders.size(), &count, shaders.data());
  for (int i = 0; i < count; ++i) {
    log_ += read_log(shaders[i], api.GetShaderiv, api.GetShaderInfoLog);
    api.DetachShader(program_.name(), shaders[i]);
  }
  log_ += read_log(program_.name(), api.GetProgramiv, api.GetProgramInfoLog);
  if (usable_ && context_.caps().program_binaries) store_binary();
}

std::shared_ptr<Program> ProgramCache::get(const shader::Source& source) {
  constexpr std::size_t most_programs = 256;
  const DeviceInfo& info = context_.caps().info;
  const std::string key = digest(source.text) + info.renderer + info.driver;
  const auto known =
      std::ranges::find_if(newest_first_, [&](const auto& entry) { return entry.first == key; });
  if (known != newest_first_.end()) {
    newest_first_.splice(newest_first_.begin(), newest_first_, known);
  } else {
    newest_first_.emplace_front(key, std::make_shared<Program>(context_, source, key, binaries_));
    if (newest_first_.size() > most_programs) newest_first_.pop_back();
  }
  return newest_first_.front().second;
}

}  // namespace glconv::gl
