#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "viewer/model/view_state.hpp"

namespace glconv::viewer {

/// What a key asks for beyond a change of view.
enum class Request : std::uint8_t {
  none,
  open,
  save,
  save_pipeline,
  copy_command,
  undo,
  redo,
  restore,
  hold,
  tune,
  worst_pixel,
  dismiss,
  quit
};

struct Binding {
  std::string_view group;
  /// A character as typed, or a name such as "Left" or "Ctrl+S".
  std::vector<std::string_view> keys;
  std::string_view help;
  /// `which` is the key's place in `keys`.
  void (*press)(ViewState& view, int which) = nullptr;
  Request request = Request::none;
  void (*release)(ViewState& view) = nullptr;
};

/// The one table behind the keyboard and the help overlay. Its rows for the mouse only explain.
std::span<const Binding> bindings();

/// The two keys that step along an axis, as in ", and .". Empty if it has none.
std::string keys_for_axis(int axis);

Request press_key(ViewState& view, std::string_view key);
void release_key(ViewState& view, std::string_view key);

}  // namespace glconv::viewer
