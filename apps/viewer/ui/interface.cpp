#include "viewer/ui/interface.hpp"

#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>

#include <algorithm>

#include "glconv/error.hpp"
#include "viewer/ui/widgets.hpp"

// It alone can take the keyboard from a text box.
#include <imgui_internal.h>

namespace glconv::viewer {
namespace {

struct Layout {
  Box toolbar;
  Box sidebar;
  Box canvas;
  Box planes;
  Box inspector;
  Box status;
};

Layout lay_out(Point window, const ViewState& view) {
  const double top = px(44);
  const double bottom = window.y - px(26);
  const double for_formula = std::clamp<double>(window.x - px(830), px(440), px(640));
  const double widest = view.panel == Panel::glsl ? px(760) : view.panel == Panel::formula ? for_formula : 0;
  const double wanted = std::min(widest, window.x - px(600));
  const double left = view.panels_shown ? std::max<double>(px(314), std::floor(wanted)) : 0;
  const double floor = view.panels_shown ? bottom - px(154) : bottom;
  const double above_planes = floor - (has_planes(view.navigation) ? px(34) : 0);
  return {.toolbar = {{0, 0}, {window.x, top}},
          .sidebar = {{0, top}, {left, bottom}},
          .canvas = {{left, top}, {std::max(window.x, left + 16), std::max(above_planes, top + 16)}},
          .planes = {{left, above_planes}, {window.x, floor}},
          .inspector = {{left, floor}, {window.x, bottom}},
          .status = {{0, bottom}, window}};
}

/// At which the panels fit. It goes in steps, since each new scale needs new fonts.
float largest_scale(Size window) {
  return std::max(
      0.5F, static_cast<float>(
                std::floor(8 * fitting_zoom(Window::least_size, Point(window.width, window.height))) / 8));
}

void draw_rules(const Layout& layout) {
  const auto rule = [](Point from, Point to) {
    ImGui::GetBackgroundDrawList()->AddRectFilled(to_imgui(from - 1.0), to_imgui(to), color::line);
  };
  rule({0, layout.toolbar.max.y}, layout.toolbar.max);
  rule(layout.status.min, {layout.status.max.x, layout.status.min.y});
  rule(layout.canvas.min, layout.sidebar.max);
  rule(layout.planes.min, layout.canvas.max);
  rule(layout.inspector.min, layout.planes.max);
}

}  // namespace

Interface::Interface(Window& window, Session& session, std::optional<float> scale)
    : window_(window),
      session_(session),
      chosen_scale_(scale),
      software_(current_device().info().kind == DeviceKind::software),
      display_(window.gl()),
      input_(window) {
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigDragClickToInputText = true;
  // A blinking cursor would need frames while nothing happens.
  io.ConfigInputTextCursorBlink = false;
  ImGui_ImplGlfw_InitForOpenGL(window.handle(), false);
  if (!ImGui_ImplOpenGL3_Init("#version 330 core"))
    throw Error("cannot load the OpenGL library for the panels");
  ImGui_ImplOpenGL3_NewFrame();
}

Interface::~Interface() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
}

bool Interface::wants_frame() {
  constexpr int frames_to_settle = 3;
  const bool news = session_.poll() || (has_skipped_ && Clock::now() >= render_by_);
  // A drag or a movie changes no layout, and its frames had better go to results.
  const bool is_dragging = ImGui::IsAnyItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left);
  if (news || input_.is_pending()) frames_owed_ = is_dragging || session_.is_hurried() ? 1 : frames_to_settle;
  return frames_owed_ > 0 && !window_.size().empty();
}

void Interface::start_frame() {
  const float scale =
      std::min(chosen_scale_.value_or(window_.content_scale()), largest_scale(window_.size()));
  if (std::exchange(scale_, scale) != scale) {
    apply_theme(scale);
    ImGui_ImplOpenGL3_DestroyFontsTexture();
    ImGui_ImplOpenGL3_CreateFontsTexture();
  }
  ImGui_ImplGlfw_NewFrame();
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = to_imgui(Point(window_.size().width, window_.size().height));
  io.DisplayFramebufferScale = {1, 1};
  const std::vector<Keystroke> keys = input_.deliver(!file_dialog_.is_opening());
  ImGui::NewFrame();
  if (io.MouseReleased[ImGuiMouseButton_Left]) frames_owed_ = std::max(frames_owed_, 2);

  for (const Keystroke& stroke : keys) {
    if (!stroke.down) release_key(session_.view, stroke.key);
    const bool works_in_text = stroke.key == "Ctrl+S" || stroke.key == "Ctrl+Shift+S" ||
                               stroke.key == "Ctrl+O" || stroke.key == "Ctrl+Q";
    const bool is_text = io.WantTextInput || file_dialog_.is_open();
    if (stroke.down && (!is_text || works_in_text)) serve(press_key(session_.view, stroke.key));
  }
  for (const std::string& file : input_.take_dropped_files()) session_.open(file);
  // A box that has the keyboard would write its old text over a formula that came from a file.
  if (session_.design.formula != drawn_formula_ && io.WantTextInput && !file_dialog_.is_open())
    ImGui::ClearActiveID();
}

void Interface::serve(Request request) {
  switch (request) {
    case Request::none: break;
    case Request::open:
    case Request::save:
    case Request::save_pipeline: file_dialog_.show(request, session_); break;
    case Request::undo: session_.draft().move(-1); break;
    case Request::redo: session_.draft().move(1); break;
    case Request::restore: session_.restore_unsaved_work(); break;
    case Request::hold: session_.toggle_hold(); break;
    case Request::copy_command:
      if (const std::string line = session_.command_line(); !line.empty())
        ImGui::SetClipboardText(line.c_str());
      break;
    case Request::tune: session_.tune(); break;
    case Request::worst_pixel: session_.show_worst_pixel(px(96)); break;
    case Request::dismiss: session_.messages.clear(); break;
    case Request::quit: window_.close(); break;
  }
}

void Interface::sidebar(const Box& box) {
  const float margin = px(14);
  Panel& panel = session_.view.panel;
  begin_area("sidebar", box, {0, 0});
  ImGui::SetCursorPos({margin, px(10)});
  segments_for("panel", {"Filter", "Formula", "Tune", "GLSL"}, panel, px(314) - 2 * margin);
  ImGui::SetCursorPos({0, ImGui::GetCursorPosY() - px(4)});
  ImGui::BeginChild(static_cast<ImGuiID>(panel) + 1, {static_cast<float>(box.size().x) - px(1), 0}, false,
                    ImGuiWindowFlags_AlwaysUseWindowPadding);
  if (panel == Panel::filter) filter_panel(session_);
  if (panel == Panel::formula) formula_panel(session_);
  if (panel == Panel::tune) tune_panel(session_);
  if (panel == Panel::glsl) glsl_panel(session_);
  ImGui::EndChild();
  ImGui::End();
}

double Interface::seconds_to_wait() const {
  const double until_due = std::chrono::duration<double>(render_by_ - Clock::now()).count();
  return has_skipped_ ? std::min(until_due, session_.seconds_to_wait()) : session_.seconds_to_wait();
}

bool Interface::draw() {
  --frames_owed_;
  start_frame();
  const Layout layout = lay_out(to_point(ImGui::GetIO().DisplaySize), session_.view);
  draw_rules(layout);
  help_overlay(session_.view);
  serve(toolbar(session_, layout.toolbar));
  if (session_.view.panels_shown) sidebar(layout.sidebar);
  if (has_planes(session_.view.navigation)) planes_bar(session_.view.navigation, layout.planes);
  const CanvasFrame frame = canvas(session_, layout.canvas);
  if (session_.view.panels_shown) inspector(session_, layout.inspector, frame.pixel);
  status_bar(session_, layout.status);
  offer_card(session_, layout.canvas);
  message_list(session_, layout.canvas);
  file_dialog_.draw(session_);
  const bool is_dragging = ImGui::IsAnyItemActive() && ImGui::IsMouseDown(ImGuiMouseButton_Left);
  session_.update(is_dragging ? Editing::dragging : ImGui::IsAnyItemActive() ? Editing::typing : Editing::no);
  drawn_formula_ = session_.design.formula;
  if (file_dialog_.is_opening()) frames_owed_ = std::max(frames_owed_, 2);
  window_.set_title(session_.original().name() + " – glconv");
  // In software, a frame takes the cores from the result that it would soon be drawn again for.
  has_skipped_ = software_ && session_.is_hurried() && session_.is_busy(Topic::filter) &&
                 rendered_number_ == session_.outcome().number && Clock::now() < render_by_;
  ImGui::Render();
  if (has_skipped_) return false;
  render(layout.canvas, frame.drawings, is_dragging || session_.is_hurried());
  rendered_number_ = session_.outcome().number;
  render_by_ = Clock::now() + std::chrono::milliseconds(40);
  return true;
}

void Interface::render(const Box& canvas, const std::vector<Drawing>& drawings, bool hurried) {
  // A software renderer shrinks images roughly while they change, and well once they are at rest.
  const bool rough = software_ && (hurried || frames_owed_ > 0);
  display_.show({window_.size(), canvas, color::to_rgb(color::canvas), color::to_rgb(color::panel), px(8)},
                drawings, rough ? 2 : 8);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace glconv::viewer
