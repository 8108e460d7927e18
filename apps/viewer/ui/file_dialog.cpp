#include "viewer/ui/file_dialog.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "cli/output.hpp"
#include "viewer/ui/widgets.hpp"

namespace glconv::viewer {
namespace {

namespace fs = std::filesystem;

constexpr int frames_for_focus = 3;
constexpr float width = 560;

bool is_there(const fs::path& file) {
  std::error_code unreadable;
  return fs::exists(file, unreadable);
}

std::pair<std::string, ImU32> values_forecast(const Session& session, const fs::path& file) {
  const std::optional<PixelType> type =
      type_to_save(file, session.page().format.type, session.content(), session.saving.type);
  if (type && !is_integer(*type)) {
    const bool misleads = session.content() == Content::photograph && extension_of(file) != ".npy";
    return {fmt::format("The values will be {}{}.", to_string(*type),
                        misleads ? ", which most picture viewers show as white" : ""),
            misleads ? color::warning : color::dim};
  }
  const Picture& result = session.picture(Layer::result);
  if (result.statistics && result.statistics->colors.is_signed())
    return {"Negative values will be lost. For full precision, save .tif or .npy.", color::warning};
  return {"The values will be whole numbers, as other viewers expect.", color::dim};
}

}  // namespace

void FileDialog::show(Request purpose, Session& session) {
  const fs::path& pipeline = session.draft().file();
  const fs::path file = purpose == Request::open   ? session.original().file()
                        : purpose == Request::save ? session.saving.file
                        : pipeline.empty()         ? unused_formula_name(session.original().file())
                                                   : pipeline;
  purpose_ = purpose;
  frames_to_open_ = frames_for_focus;
  enter(file.parent_path());
  name_ = file.filename();
  // Saving again needs no question, unless another program has changed the file.
  doomed_ = purpose == Request::save_pipeline && session.draft().knows_file() ? chosen() : fs::path();
}

void FileDialog::enter(const fs::path& folder) {
  folder_ = (fs::current_path() / folder / "").lexically_normal().parent_path();
  entries_.clear();
  failure_.clear();
  try {
    entries_ = list_folder(folder_);
  } catch (const std::exception& error) {
    failure_ = error.what();
  }
}

void FileDialog::title(Session& session) {
  ImGui::AlignTextToFramePadding();
  text(purpose_ == Request::open ? "Open an image, a pipeline, a kernel or a shader" : "Save", color::text,
       Font::strong);
  if (purpose_ != Request::open) {
    ImGui::SameLine();
    int what = purpose_ == Request::save ? 0 : 1;
    if (segments("what", {"the result", "the pipeline"}, what))
      show(what == 0 ? Request::save : Request::save_pipeline, session);
  }
  if (icon_button("up", Icon::up, folder_.has_relative_path())) enter(folder_.parent_path());
  tooltip("To the folder above");
  ImGui::SameLine();
  ImGui::AlignTextToFramePadding();
  std::string path = folder_;
  const bool is_long = text_size(path, Font::text).x > px(width - 40);
  while (text_size(path, Font::text).x > px(width - 52) && is_long && path.find('/', 1) != path.npos)
    path.erase(0, path.find('/', 1));
  text(fitted(is_long ? "…" + path : path, px(width - 40), Font::text), color::dim);
}

bool FileDialog::listing() {
  std::optional<FolderEntry> clicked;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, color::well);
  ImGui::BeginChild(ImGui::GetID(folder_.c_str()),
                    {px(width), std::min(px(300), ImGui::GetIO().DisplaySize.y - px(260))}, false,
                    ImGuiWindowFlags_AlwaysUseWindowPadding);
  if (!failure_.empty()) wrapped_text(failure_, color::fault);
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(entries_.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const FolderEntry& entry = entries_[i];
      const ImVec2 start = ImGui::GetCursorScreenPos();
      const float room = ImGui::GetContentRegionAvail().x;
      ImGui::PushID(i);
      if (ImGui::Selectable("", entry.name == name_, ImGuiSelectableFlags_DontClosePopups)) clicked = entry;
      ImGui::PopID();
      draw_text(start, {0, 0}, fitted(entry.name + (entry.is_folder ? "/" : ""), room - px(70), Font::text),
                entry.is_folder ? color::accent : color::text, Font::text);
      if (!entry.is_folder)
        draw_text(start + ImVec2(room, 0), {1, 0}, size_text(static_cast<double>(entry.bytes)), color::dim,
                  Font::text);
    }
  }
  ImGui::EndChild();
  ImGui::PopStyleColor();
  if (!clicked) return false;
  if (clicked->is_folder) {
    enter(folder_ / clicked->name);
    // The new list takes no clicks until it has been drawn, so they wait.
    frames_to_open_ = frames_for_focus;
    return false;
  }
  return std::exchange(name_, clicked->name) == clicked->name;
}

void FileDialog::saving_options(Session& session) {
  Saving& saving = session.saving;
  const PixelType own = session.page().format.type;
  if (is_integer(own)) {
    int chosen = !saving.type ? 0 : saving.type == own ? 1 : is_integer(*saving.type) ? -1 : 2;
    if (segments("type",
                 {"to suit the file", fmt::format("{}, as the original", to_string(own)), "full precision"},
                 chosen))
      saving.type = chosen == 0 ? std::nullopt : std::optional(chosen == 1 ? own : full_precision(own));
  }
  if (!session.can_save_one_page()) return;
  if (is_integer(own)) ImGui::SameLine();
  int chosen = saving.only_this_page ? 1 : 0;
  segments("pages", {"all planes", "this one"}, chosen);
  saving.only_this_page = chosen == 1;
}

std::pair<std::string, ImU32> FileDialog::forecast(const Session& session) const {
  std::error_code unreadable;
  if (fs::is_directory(chosen(), unreadable))
    return {name_.empty() ? "Choose a file." : "Enter opens that folder.", color::dim};
  if (purpose_ == Request::open) return {"You can also drop a file on the window.", color::dim};
  // The saver keeps only one job waiting, and there is one message for all of them.
  if (purpose_ == Request::save && session.is_busy(Topic::output))
    return {"The last result is still being saved.", color::fault};
  try {
    spare_sources(chosen(), session.original().file(), session.design);
    if (purpose_ == Request::save_pipeline && extension_of(name_) != ".txt")
      return {"A pipeline's name ends in .txt.", color::fault};
    const auto values = purpose_ == Request::save
                            ? values_forecast(session, chosen())
                            : std::pair<std::string, ImU32>(
                                  "It is a formula, which 'glconv filter --pipeline' runs.", color::dim);
    return is_there(chosen())
               ? std::pair<std::string, ImU32>("This replaces the file of that name.", color::warning)
               : values;
  } catch (const Error& error) {
    return {cli::message_for(error), color::fault};
  }
}

bool FileDialog::confirm(Session& session) {
  const fs::path file = chosen();
  std::error_code unreadable;
  if (fs::is_directory(file, unreadable)) {
    enter(file);
    name_.clear();
    return false;
  }
  if (purpose_ == Request::open) {
    session.open(file);
    return true;
  }
  if (forecast(session).second == color::fault || (is_there(file) && std::exchange(doomed_, file) != file))
    return false;
  if (purpose_ == Request::save) session.saving.file = file;
  purpose_ == Request::save ? session.save() : session.save_pipeline(file);
  return true;
}

void FileDialog::draw(Session& session) {
  const bool takes_keyboard = is_opening() && frames_to_open_-- == frames_for_focus;
  if (takes_keyboard && !ImGui::IsPopupOpen("file")) ImGui::OpenPopup("file");
  place_in_middle(0.45F);
  if (!ImGui::BeginPopup("file", floating)) {
    purpose_ = Request::none;
    return;
  }
  title(session);
  bool confirmed = listing();
  if (purpose_ == Request::save) saving_options(session);
  if (takes_keyboard) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(px(width - 88));
  confirmed |=
      ImGui::InputTextWithHint("##name", "Name or path", &name_,
                               ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  ImGui::SameLine();
  confirmed |= accent_button(purpose_ == Request::open ? "Open"
                             : doomed_ == chosen()     ? "Replace"
                                                       : "Save",
                             px(80));
  const auto [note, ink] = forecast(session);
  ImGui::PushTextWrapPos(px(width));
  text(note, ink);
  ImGui::PopTextWrapPos();
  const bool is_done = confirmed && confirm(session);
  if (confirmed && !is_done) frames_to_open_ = frames_for_focus;
  if (is_done || ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Escape))) {
    ImGui::CloseCurrentPopup();
    purpose_ = Request::none;
  }
  ImGui::EndPopup();
}

}  // namespace glconv::viewer
