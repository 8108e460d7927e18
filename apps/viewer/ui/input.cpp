#include "viewer/ui/input.hpp"

#include <GLFW/glfw3.h>

#include <map>

#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

constexpr int command_modifiers = GLFW_MOD_CONTROL | GLFW_MOD_SUPER;

Input& input_of(GLFWwindow* window) { return *static_cast<Input*>(glfwGetWindowUserPointer(window)); }

/// Empty for keys that arrive as characters, which is how they follow the keyboard's layout.
std::string key_name(int key, int modifiers) {
  static const std::map<int, std::string> names = {{GLFW_KEY_SPACE, "Space"},  {GLFW_KEY_ESCAPE, "Esc"},
                                                   {GLFW_KEY_F1, "F1"},        {GLFW_KEY_LEFT, "Left"},
                                                   {GLFW_KEY_RIGHT, "Right"},  {GLFW_KEY_UP, "Up"},
                                                   {GLFW_KEY_DOWN, "Down"},    {GLFW_KEY_ENTER, "Enter"},
                                                   {GLFW_KEY_PAGE_UP, "PgUp"}, {GLFW_KEY_PAGE_DOWN, "PgDn"}};
  if (names.contains(key)) return names.at(key);
  const char* letter = (modifiers & command_modifiers) != 0 ? glfwGetKeyName(key, 0) : nullptr;
  if (letter == nullptr) return "";
  return ((modifiers & GLFW_MOD_SHIFT) != 0 ? "Ctrl+Shift+" : "Ctrl+") +
         std::string(1, static_cast<char>(std::toupper(*letter & 0x7F)));
}

/// Some systems count the cursor's place in larger units than pixels.
Point in_pixels(GLFWwindow* window, Point place) {
  Size units;
  Size pixels;
  glfwGetWindowSize(window, &units.width, &units.height);
  glfwGetFramebufferSize(window, &pixels.width, &pixels.height);
  return place * (1.0 * pixels.width / std::max(units.width, 1));
}

}  // namespace

bool Input::Event::needs_own_frame() const {
  if (kind != Kind::key) return kind == Kind::button;
  const bool only_types =
      code > GLFW_KEY_SPACE && code < GLFW_KEY_ESCAPE && (modifiers & command_modifiers) == 0;
  return action == GLFW_PRESS && !only_types;
}

void Input::push(GLFWwindow* window, const Event& event) { input_of(window).events_.push_back(event); }

Input::Input(const Window& window) : window_(window.handle()) {
  using Source = GLFWwindow*;
  glfwSetWindowUserPointer(window_, this);
  glfwSetWindowRefreshCallback(window_, [](Source from) { push(from, {}); });
  glfwSetFramebufferSizeCallback(window_, [](Source from, int, int) { push(from, {}); });
  glfwSetWindowContentScaleCallback(window_, [](Source from, float, float) { push(from, {}); });
  glfwSetCursorPosCallback(window_, [](Source from, double x, double y) {
    push(from, {Kind::move, {x, y}});
  });
  glfwSetCursorEnterCallback(window_, [](Source from, int entered) {
    if (entered == GLFW_FALSE) push(from, {Kind::leave});
  });
  glfwSetScrollCallback(window_, [](Source from, double x, double y) { push(from, {Kind::wheel, {x, y}}); });
  glfwSetMouseButtonCallback(window_, [](Source from, int button, int action, int modifiers) {
    push(from, {Kind::button, {}, button, action, modifiers});
  });
  glfwSetKeyCallback(window_, [](Source from, int key, int /*scancode*/, int action, int modifiers) {
    if (key != GLFW_KEY_UNKNOWN) push(from, {Kind::key, {}, key, action, modifiers});
  });
  glfwSetCharCallback(window_, [](Source from, unsigned code) {
    push(from, {Kind::character, {}, static_cast<int>(code)});
  });
  glfwSetDropCallback(window_, [](Source from, int count, const char** paths) {
    std::vector<std::string>& dropped = input_of(from).dropped_;
    dropped.insert(dropped.end(), paths, paths + count);
    push(from, {});
  });
  push(window_, {});
}

Input::~Input() {
  glfwSetWindowRefreshCallback(window_, nullptr);
  glfwSetFramebufferSizeCallback(window_, nullptr);
  glfwSetWindowContentScaleCallback(window_, nullptr);
  glfwSetCursorPosCallback(window_, nullptr);
  glfwSetCursorEnterCallback(window_, nullptr);
  glfwSetScrollCallback(window_, nullptr);
  glfwSetMouseButtonCallback(window_, nullptr);
  glfwSetKeyCallback(window_, nullptr);
  glfwSetCharCallback(window_, nullptr);
  glfwSetDropCallback(window_, nullptr);
}

std::vector<Keystroke> Input::deliver(bool ready) {
  std::vector<Keystroke> keys;
  for (bool first = true; ready && !events_.empty(); first = false) {
    const Event event = events_.front();
    if (event.needs_own_frame() && !first) break;
    events_.pop_front();
    apply(event, keys);
    if (event.needs_own_frame()) break;
  }
  ImGuiIO& io = ImGui::GetIO();
  io.MousePos = to_imgui(in_pixels(window_, mouse_));
  for (int button = 0; button < ImGuiMouseButton_COUNT; ++button)
    io.MouseDown[button] = (buttons_ >> button & 1) != 0;
  return keys;
}

void Input::apply(const Event& event, std::vector<Keystroke>& keys) {
  ImGuiIO& io = ImGui::GetIO();
  const bool down = event.action != GLFW_RELEASE;
  if (event.kind == Kind::move) mouse_ = event.amount;
  if (event.kind == Kind::leave && buttons_ == 0) mouse_ = nowhere;
  if (event.kind == Kind::wheel) {
    io.MouseWheelH += static_cast<float>(event.amount.x);
    io.MouseWheel += static_cast<float>(event.amount.y);
  }
  if (event.kind == Kind::button)
    buttons_ = down ? buttons_ | 1U << event.code : buttons_ & ~(1U << event.code);
  if (event.kind == Kind::character) {
    io.AddInputCharacter(event.code);
    if (event.code > ' ' && event.code <= '~')
      keys.push_back({std::string(1, static_cast<char>(event.code))});
  }
  if (event.kind != Kind::key) return;
  io.KeysDown[event.code] = down;
  io.KeyCtrl = io.KeysDown[GLFW_KEY_LEFT_CONTROL] || io.KeysDown[GLFW_KEY_RIGHT_CONTROL];
  io.KeyShift = io.KeysDown[GLFW_KEY_LEFT_SHIFT] || io.KeysDown[GLFW_KEY_RIGHT_SHIFT];
  io.KeyAlt = io.KeysDown[GLFW_KEY_LEFT_ALT] || io.KeysDown[GLFW_KEY_RIGHT_ALT];
  keys.push_back({key_name(event.code, event.modifiers), down});
}

}  // namespace glconv::viewer
