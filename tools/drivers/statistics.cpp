#include "statistics.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <mutex>

#include "core/fail.hpp"

namespace glconv::drivers {
namespace {

/// What Mesa's drivers say of each shader through KHR_debug, from any thread.
struct Messages {
  std::mutex mutex;
  std::vector<std::string> texts;
};

void GLAD_API_PTR collect(GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar* text, const void* into) {
  auto& messages = *static_cast<Messages*>(const_cast<void*>(into));
  const std::lock_guard lock(messages.mutex);
  messages.texts.emplace_back(text);
}

int number_after(const std::string& text, std::string_view label) {
  const std::size_t at = text.rfind(label);
  return at == text.npos ? 0 : std::atoi(text.c_str() + at + label.size());
}

/// All zeros for a message about something else.
Statistics parse(const std::string& text) {
  const auto after = [&](std::string_view label) { return number_after(text, label); };
  // Scalar registers spill into vector registers, which costs next to nothing.
  if (text.starts_with("Shader Stats:"))
    return {after(" VGPRS: "), after("Spilled VGPRs: ") + after("PrivMem VGPRs: "), after("Code Size: ")};
  if (text.find("spills:fills") != text.npos) return {0, after(" cycles, "), after(" to ")};
  if (text.starts_with("type:")) return {after("gpr: "), after("local: ") / 4, after("bytes: ")};
  return {};
}

}  // namespace

Statistics compile(gl::Context& context, const tuner::Variant& variant) {
  const GladGLContext& api = context.api();
  Messages messages;
  Statistics total;
  context.run([&] {
    api.Enable(GL_DEBUG_OUTPUT);
    // This also makes linking wait for the compiler.
    api.Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    api.DebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_TRUE);
    api.DebugMessageCallback(collect, &messages);
    const std::clock_t start = std::clock();
    variant.build()->prefetch();
    context.finish();
    total.seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    api.DebugMessageCallback(nullptr, nullptr);
  });
  for (const std::string& text : messages.texts) {
    if (text.find("error") != text.npos) fail("{}", text);
    const Statistics one = parse(text);
    total.registers = std::max(total.registers, one.registers);
    total.spills += one.spills;
    total.code_bytes = std::max(total.code_bytes, one.code_bytes);
  }
  if (total.code_bytes == 0) fail("the driver said nothing about the shaders");
  return total;
}

}  // namespace glconv::drivers
