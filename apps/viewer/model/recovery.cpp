#include "viewer/model/recovery.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "io/formats.hpp"
#include "viewer/model/edits.hpp"

namespace glconv::viewer {
namespace {

namespace fs = std::filesystem;

fs::path folder() {
  const char* state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state != 0) return fs::path(state) / "glconv" / "unsaved";
  const char* home = std::getenv("HOME");
  return home != nullptr ? fs::path(home) / ".local" / "state" / "glconv" / "unsaved" : fs::path();
}

/// It starts with the process's number. The time keeps a later process of that number from replacing it.
fs::path own_copy() {
  static const std::string name = fmt::format("{}-{}.txt", getpid(), std::time(nullptr));
  return folder() / name;
}

bool is_in_use(const fs::path& copy) {
  const int process = std::atoi(copy.filename().c_str());
  return process == getpid() ? copy == own_copy() : process > 0 && kill(process, 0) == 0;
}

std::string absolute_name(const fs::path& file) { return file.empty() ? "" : fs::absolute(file).string(); }

/// A formula, under a comment with all else.
std::string text_of(const UnsavedWork& work) {
  std::ostringstream text;
  text << "# " << std::quoted(absolute_name(work.image)) << ' ' << work.read.page.value_or(0) << ' '
       << std::quoted(work.read.axes) << ' ' << std::quoted(work.read.raw) << ' ' << work.design.linear_light
       << ' ' << std::quoted(work.design.variant) << ' ' << work.design.inputs.places().size();
  for (const Length& side : {work.pixel_size.x, work.pixel_size.y, work.pixel_size.z})
    text << fmt::format(" {} ", side.value) << std::quoted(side.unit);
  for (const auto& [name, place] : work.design.inputs.places())
    text << ' ' << std::quoted(name) << ' ' << std::quoted(absolute_name(place));
  text << '\n' << rebased(work.design.formula, "", std::nullopt);
  return text.str();
}

std::optional<UnsavedWork> read_copy(const fs::path& copy) {
  std::ifstream text(copy, std::ios::binary);
  UnsavedWork work{{}, {.page = 0}, {}, {}, copy};
  std::size_t inputs = 0;
  text.ignore() >> work.image >> *work.read.page >> std::quoted(work.read.axes) >>
      std::quoted(work.read.raw) >> work.design.linear_light >> std::quoted(work.design.variant) >> inputs;
  for (Length* side : {&work.pixel_size.x, &work.pixel_size.y, &work.pixel_size.z})
    text >> side->value >> std::quoted(side->unit);
  for (std::string name, place; inputs > 0 && text >> std::quoted(name) >> std::quoted(place); --inputs)
    work.design.inputs.places()[name] = place;
  if (!std::getline(text.ignore(), work.design.formula, '\0')) return std::nullopt;
  return work;
}

}  // namespace

void keep_unsaved_work(const std::optional<UnsavedWork>& work) {
  if (folder().empty()) return;
  io::naming("keep unsaved work in", folder(), [&] {
    if (!work) return void(fs::remove(own_copy()));
    fs::create_directories(folder());
    io::write_file(own_copy(), {text_of(*work)});
  });
}

std::vector<UnsavedWork> find_unsaved_work() {
  std::vector<UnsavedWork> found;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder(), missing)) {
    if (entry.path().extension() != ".txt" || is_in_use(entry.path())) continue;
    if (std::optional<UnsavedWork> work = read_copy(entry.path())) found.push_back(std::move(*work));
  }
  std::ranges::sort(found, std::greater(),
                    [&](const UnsavedWork& work) { return fs::last_write_time(work.copy, missing); });
  return found;
}

}  // namespace glconv::viewer
