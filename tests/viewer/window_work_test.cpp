// Editing a pipeline in the real window, and keeping it.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <csignal>

#include "viewer/viewer.hpp"

namespace glconv::test {
namespace {

/// Beside the wider panel of the formula.
constexpr Rect beside = {460, 84, 820, 410};
constexpr Rect formula_box = {14, 120, 420, 136};
constexpr Color number_ground = {24, 50, 48};

struct Editor : Viewer {
  Editor() { save("in.png", flat({64, 48}, orange)); }

  void append_to_formula(const std::string& text) const {
    click(formula_box.x + 300, formula_box.y + 120);
    xdotool(fmt::format("key ctrl+End type -- '{}'", text));
  }
};

}  // namespace

TEST_CASE_FIXTURE(Editor, "a formula is typed, dragged and undone, and its errors show in place") {
  open_window("in.png -e 'dim = in / 2; dim' --mode result");
  wait_for_only("the formula shows", half_orange, orange);
  xdotool("key p");
  Rect number;
  wait_until("its number is marked", [&] { return (number = find(number_ground, formula_box)).width > 0; });
  drag(number.x + 4, number.y + 4, number.x + 13, number.y + 4);
  wait_for_only("it is dragged to 4", quarter_orange, half_orange, beside);

  append_to_formula(" * oops");
  wait_until("the word is underlined", [&] { return find(fault, formula_box).width > 20; });
  CHECK(find(fault, formula_box).x > number.x + 40);
  CHECK(shows(quarter_orange, beside));
  xdotool("key BackSpace BackSpace BackSpace BackSpace 4 Escape");
  wait_for_only("it is mended", orange, quarter_orange, beside);

  click(125, 315);
  wait_for_only("a named image shows", quarter_orange, orange, beside);
  click(40, 315);
  wait_for_only("the result is back", orange, quarter_orange, beside);
  xdotool("key ctrl+z ctrl+z");
  wait_for_only("both edits are undone", half_orange, orange, beside);
  xdotool("key ctrl+shift+z");
  wait_for_only("the first is redone", quarter_orange, half_orange, beside);
  close_window();
}

TEST_CASE_FIXTURE(Editor, "any operation is picked from the menu, and the gaze follows the mouse") {
  open_window("in.png -k [0.5] --mode result");
  wait_for_only("the kernel shows", half_orange, orange);
  click(200, 167);
  wait_until("the menu covers the picture", [&] { return !shows(half_orange, {600, 250, 20, 20}); });
  xdotool("type gaze");
  xdotool("key Return");
  wait_until("the step is replaced", [&] { return shows(orange, {600, 250, 20, 20}); });
  copied_command("-e 'gaze_blur(in, x=32, y=24)'");
  click(150, 347);
  const Rect picture = find(orange, {314, 250, 966, 1});
  const int zoom = (picture.width + 1) / 64;
  xdotool(fmt::format("mousemove {} 300", picture.x + 5 * zoom + 2));
  copied_command("gaze_blur(in, x=5,");
  click(picture.x + 9 * zoom + 2, 300);
  xdotool("mousemove 1000 300");
  copied_command("gaze_blur(in, x=9,");
  close_window();
}

TEST_CASE_FIXTURE(Editor, "unsaved work comes back after a crash and a quit, until it is saved") {
  const auto count_copies = [&] { return run("ls .state/glconv/unsaved | wc -l").out; };
  open_window("in.png -e in --mode result");
  wait_for_only("the picture shows", orange, half_orange);
  xdotool("key p");
  append_to_formula(" / 2");
  wait_until("the typing has a copy", [&] { return run("grep -r 'in / 2' .state").status == 0; });
  kill_window();

  for (int round = 0; round < 2; ++round) {
    open_window("--mode result");
    wait_until("the work is offered", [&] { return find(accent, {314, 90, 966, 40}).width > 50; });
    xdotool("key ctrl+r");
    wait_until("it is back, with its image", [&] { return find(half_orange).width > 500; });
    if (round == 0) close_window();
  }
  CHECK(count_copies() == "1\n");
  xdotool("key ctrl+shift+s Return");
  wait_until("saving removes the copy", [&] { return count_copies() == "0\n"; });
  succeed("glconv filter in.png out.png --pipeline in-pipeline.txt");
  CHECK(load("out.png").at(0, 0) == half_orange[0]);

  const std::string command = copied_command("in / 2");
  close_window();
  const Image shot = shot_of(command.substr(std::string_view("glconv filter ").size()));
  CHECK(find_in(shot, pictures, half_orange).width > 400);
}

TEST_CASE_FIXTURE(Editor, "folders are browsed, and a file is replaced only when that is asked twice") {
  save("a/b/one.png", flat({64, 48}, half_orange));
  save_text("a/old.png", "old");
  open_window("in.png -k [1] --mode result");
  wait_for_only("the picture shows", orange, half_orange);
  answer("ctrl+s", "a/old.png");
  wait_until("it warns", [&] { return shows(amber, {314, 400, 966, 200}); });
  CHECK(run("cat a/old.png").out == "old");
  xdotool("key Return");
  wait_until("it is replaced", [&] { return run("cat a/old.png").out != "old"; });
  CHECK(load("a/old.png").format() == Format{PixelType::u8, 3});

  xdotool("key ctrl+o");
  // Two folders, and then the file twice.
  xdotool("mousemove 500 195 click --repeat 4 --delay 1 1");
  wait_for_only("the file opens", half_orange, orange);
  close_window();
}

TEST_CASE_FIXTURE(Editor, "a given pixel size stays with its image, also in unsaved work") {
  save("other.png", flat({64, 48}, quarter_orange));
  open_window("in.png -e in --pixel-size 0.1um,0.25um --mode result");
  wait_for_only("the picture shows", orange, half_orange);
  xdotool("key p");
  append_to_formula(" / 2");
  wait_for_only("it is edited", half_orange, orange, beside);
  close_window();

  open_window("--mode result");
  wait_until("the work is offered", [&] { return find(accent, {314, 90, 966, 40}).width > 50; });
  xdotool("key ctrl+r");
  CHECK(copied_command("/in.png").find("--pixel-size 0.1um,0.25um") != std::string::npos);
  answer("ctrl+o", "other.png");
  CHECK(copied_command("other.png").find("--pixel-size") == std::string::npos);
  close_window();
}

TEST_CASE_FIXTURE(Editor,
                  "what another program writes to the pipeline's file is not undone or replaced unasked") {
  save_text("steps.txt", "in");
  open_window("in.png --pipeline steps.txt --mode result");
  wait_for_only("the picture shows", orange, half_orange);
  xdotool("key p");
  append_to_formula(" ");
  xdotool("key ctrl+shift+s Return");
  wait_until("it is saved at once", [&] { return run("cat steps.txt").out == "in \n"; });
  click(formula_box.x + 300, formula_box.y + 120);
  save_text("steps.txt", "in / 2");
  wait_for_only("the file shows while the box has the keyboard", half_orange, orange, beside);

  append_to_formula(" / 2");
  wait_for_only("it is edited", quarter_orange, half_orange, beside);
  save_text("steps.txt", "in / 3");
  xdotool("key ctrl+shift+s Return Escape");
  close_window();
  CHECK(run("cat steps.txt").out == "in / 3");
}

TEST_CASE_FIXTURE(Editor,
                  "a second save is refused while one runs, and one that fails after a quit is reported") {
  // Writing to a pipe lasts until it is read, and fails if that stops early.
  save("in.png", flat({640, 480}, orange));
  succeed("mkfifo slow.npy");
  // The window inherits this, and so gets an error in place of the signal.
  const auto handler = std::signal(SIGPIPE, SIG_IGN);
  open_window("in.png -k [0.5] --mode result");
  std::signal(SIGPIPE, handler);
  wait_for_only("the picture shows", half_orange, orange);
  answer("ctrl+s", "slow.npy");
  xdotool("key Return");
  answer("ctrl+s", "second.png");
  wait_until("the dialog refuses", [&] { return shows(fault, {314, 400, 966, 200}); });
  xdotool("key ctrl+q");
  wait_until("the window is gone", [&] { return !shows(accent, tabs); });
  succeed("timeout 20 head -c 10 slow.npy");
  wait_until("it ends", [&] { return !run("cat status").out.empty(); });
  CHECK(run("cat status").out == "1\n");
  CHECK(run("cat window.log").prints("slow.npy"));
  CHECK(!exists("second.png"));
}

}  // namespace glconv::test
