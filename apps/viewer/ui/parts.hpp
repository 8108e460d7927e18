#pragma once

#include "viewer/gl/display.hpp"
#include "viewer/model/keys.hpp"
#include "viewer/work/session.hpp"

/// The parts of the window. Each draws itself from the session, and edits it.
namespace glconv::viewer {

Request toolbar(Session& session, const Box& box);
void status_bar(const Session& session, const Box& box);

/// Whether there is more than one to choose from.
bool has_planes(const Navigation& navigation);
void planes_bar(Navigation& navigation, const Box& box);

void filter_panel(Session& session);
/// At the end of the present line, but for so much room.
void undo_buttons(Session& session, float room_after);
/// The controls of the selected step.
void step_editor(Session& session, const Outline& outline);
void parameter_rows(Session& session, const Outline& outline);
void formula_panel(Session& session);
/// The filter's fault, if that panel shows it.
std::optional<Blame> blame_in_place(const Session& session);
void kernel_plots(const KernelPictures& pictures);
void tune_panel(Session& session);
void glsl_panel(Session& session);

/// `pixel` is the one under the cursor, counted in the original.
void inspector(Session& session, const Box& box, std::optional<glm::ivec2> pixel);
/// These two fill a well, and write under it and beside the heading that was just drawn.
void histogram(Session& session, const Box& box);
void profile_plot(const Session& session, const Box& box);
Line profile_line(const Session& session);

struct CanvasFrame {
  std::vector<Drawing> drawings;
  std::optional<glm::ivec2> pixel;
};
CanvasFrame canvas(Session& session, const Box& box);
/// The values inside pixels, and the outlines of the pixels under the cursor and of the worst one.
void mark_pixels(const Session& session, const Drawing& drawing, std::optional<glm::ivec2> hovered);
/// The pane's name, its colour scale and its scale bar.
void caption(const Session& session, const Pane& pane, bool at_right);

void help_overlay(ViewState& view);
void message_list(Session& session, const Box& canvas);
/// Of work that an earlier window left unsaved.
void offer_card(Session& session, const Box& canvas);

std::string_view name_of(Layer layer);

}  // namespace glconv::viewer
