#include <doctest/doctest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/shell.hpp"

namespace glconv::test {
namespace {

using nlohmann::json;

struct Reports : Shell {
  json report(const std::string& command) const { return json::parse(succeed(command + " --json").out); }
};

std::string text(const json& value) { return value.get<std::string>(); }
double number(const json& value) { return value.get<double>(); }

}  // namespace

TEST_CASE_FIXTURE(Shell, "a run without a GPU says one line, and so does one whose GPU is reset") {
  save("in.npy", Image({{1, 2, 3}}, PixelType::u8));
  for (const std::string start : {no_driver, ""}) {
    const Outcome outcome = succeed(start + "glconv filter in.npy out.npy -k '[2]' --out-type u8");
    CHECK(show("out.npy") == "u8 [2 4 6]");
    CHECK(std::ranges::count(outcome.out + outcome.err, '\n') == 1);
    succeed("rm out.npy");
  }
  check_refusal("GLCONV_GL_LIMITS=reset=1 glconv filter in.npy out.npy -k '[2]' --device gl", 1, "was reset");
  CHECK_FALSE(exists("out.npy"));
}

TEST_CASE_FIXTURE(Reports, "devices lists the GL devices, then the CPU") {
  const json devices = report("glconv devices").at("devices");
  REQUIRE(devices.size() >= 2);
  CHECK(text(devices.front().at("gl_version")) >= "3.3");
  CHECK(number(devices.front().at("limits").at("texture_size")) >= 1024);
  CHECK(text(devices.back().at("kind")) == "cpu");
  const Outcome table = succeed("glconv devices");
  for (const json& device : devices) CHECK(table.prints(text(device.at("renderer"))));
  CHECK(text(report("glconv devices --device 0").at("devices").at(0).at("renderer")) ==
        text(devices.front().at("renderer")));
  CHECK(report(no_driver + std::string("glconv devices")).at("devices").size() == 1);
}

TEST_CASE_FIXTURE(Reports, "kernel reports the sum and the rank") {
  const json kernel = report("glconv kernel '[1 2 3; 4 5 6]'");
  CHECK(number(kernel.at("sum")) == 21);
  CHECK(number(kernel.at("rank")) == 2);
  CHECK(kernel.at("weights").dump() == "[[1.0,2.0,3.0],[4.0,5.0,6.0]]");
}

TEST_CASE_FIXTURE(Reports, "tune names the fastest shader that passed") {
  const json tuned = report("glconv tune -k random:size=3 --size 64x48 --channels 2 --type u16");
  CHECK_FALSE(text(tuned.at("device").at("renderer")).empty());
  CHECK(tuned.at("input").dump() ==
        R"({"alpha":false,"channels":2,"depth":1,"height":48,"type":"u16","width":64})");
  const std::set<std::string> statuses = {"passed", "failed", "unsupported", "skipped"};
  std::map<double, std::string> shaders;
  for (const json& variant : tuned.at("variants")) {
    CHECK(statuses.contains(text(variant.at("status"))));
    const bool passed = text(variant.at("status")) == "passed";
    CHECK(text(variant.at("reason")).empty() == passed);
    if (!passed) continue;
    CHECK(number(variant.at("max_error")) < 0.01);
    CHECK(number(variant.at("speedup")) ==
          doctest::Approx(number(tuned.at("cpu_ms")) / number(variant.at("ms"))));
    if (!text(variant.at("name")).starts_with("cpu/"))
      shaders[number(variant.at("ms"))] = text(variant.at("name"));
  }
  REQUIRE_FALSE(shaders.empty());
  CHECK(text(tuned.at("best")) == shaders.begin()->second);
}

TEST_CASE_FIXTURE(Reports, "tune shows progress and a table, and filter uses what it found") {
  save("in.png", noise_image({40, 30}, {PixelType::u8, 3}));
  const std::string options = " -k random:size=3 --device software";
  const Outcome tuned = succeed("glconv tune --image in.png" + options);
  CHECK(tuned.says("[1/"));
  for (const char* words : {"software", "40x30 u8 x3", "levels", "Mpixel/s", "speed-up", "passed"}) {
    CHECK_MESSAGE(tuned.prints(words), words);
  }
  const json step = report("glconv filter in.png out.png" + options).at("files").at(0).at("steps").at(0);
  CHECK(step.at("remembered").get<bool>());
  CHECK(text(step.at("device").at("kind")) == "software");
  CHECK(tuned.prints("Recommended: " + text(step.at("variant")) + ","));
}

TEST_CASE_FIXTURE(Reports, "tune fails, with the reasons, when nothing passes") {
  const Outcome outcome = run("glconv tune -k sobel --size 16x16 --type f64 --variant 0 --json");
  CHECK(outcome.status == 1);
  CHECK(outcome.says("no variant passed"));
  const json tuned = json::parse(outcome.out);
  CHECK(tuned.at("best").is_null());
  CHECK(tuned.at("variants").dump().find("unsupported") != std::string::npos);
}

TEST_CASE_FIXTURE(Reports, "filter reports each file") {
  save("in.png", Image({{200, 200, 10, 10}}, PixelType::u8));
  const Outcome outcome = run("glconv filter in.png gone.png --out-dir out -k '[1 0 -1]' --json");
  CHECK(outcome.status == 1);
  const json files = json::parse(outcome.out).at("files");
  CHECK(text(files.at(0).at("output")) == "out/in.png");
  CHECK(number(files.at(0).at("clipped")) == 2);
  CHECK(text(files.at(1).at("error")).find("gone.png") != std::string::npos);
}

TEST_CASE_FIXTURE(Reports, "bench lists each case once, and every neighbour's base") {
  const json cases = report("glconv bench --list").at("cases");
  std::set<std::string> names;
  for (const json& item : cases) CHECK(names.insert(text(item.at("name"))).second);
  for (const json& item : cases) CHECK(names.contains(item.value("neighbour_of", text(item.at("name")))));
  CHECK(succeed("glconv bench --list '*/dense1023/4096*' conv/gauss5/512x512/rgb8").out ==
        "conv/gauss5/512x512/rgb8\nconv/dense1023/4096x4096/f32\n");
}

TEST_CASE_FIXTURE(Reports, "bench validates and times a case on the device and variant asked for") {
  const std::string command = "glconv bench conv/dense3/512x512/f32 --time 0.001";
  const json bench = report(command + " --device software --variant 2");
  CHECK(text(bench.at("device").at("kind")) == "software");
  const json& result = bench.at("cases").at(0);
  CHECK(text(result.at("status")) == "passed");
  CHECK(text(result.at("variant")).starts_with("fragment/"));
  CHECK(number(result.at("host_ms")) > 0);
  CHECK(number(result.at("times_floor")) ==
        doctest::Approx(number(result.at("device_ms")) / number(result.at("floor_ms"))));
  const Outcome table = succeed(command + " --device cpu");
  CHECK(table.out.starts_with("Kind:     cpu\n"));
  CHECK(table.prints("  cpu/"));
}

}  // namespace glconv::test
