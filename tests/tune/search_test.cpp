#include "tune/search.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "ops/conv/problem.hpp"
#include "support/devices.hpp"

namespace glconv::test {
namespace {

using Body = std::function<void(ImageView, MutableView)>;

const Kernel kernel{{1, 2, 0}, {4, 5, 6}, {7, 8, -9}};

void store_reference(ImageView input, MutableView output, const Kernel& weights, const ConvOptions& options) {
  const Image exact = reference::convolve(input, weights, options);
  Image rounded(output.size(), output.format());
  for (int y = 0; y < exact.height(); ++y) {
    for (int x = 0; x < exact.width(); ++x) rounded.set(x, y, 0, exact.at(x, y));
  }
  copy_pixels(rounded, output);
}

/// A real problem with made-up variants, each of which takes a set time on a made-up clock.
class Contest final : public tuner::Problem {
 public:
  explicit Contest(std::string key) : key_(std::move(key)) {}

  void enter(const std::string& name, double estimate, double seconds, const Body& body) {
    variants_.push_back({"cpu/" + name, Storage::host, estimate, 0,
                         [=, this] { return std::make_unique<Fake>(*this, name, seconds, body); }});
  }
  void enter_right(const std::string& name, double estimate, double seconds) {
    enter(name, estimate, seconds, right());
  }
  Body right() const {
    const std::shared_ptr solver = real_.cpu_variants().front().build();
    return [solver](ImageView input, MutableView output) {
      solver->run(std::array{Surface(input)}, std::array{Surface(output)});
    };
  }

  tuner::Search search(PlanOptions options) {
    return {*this, nullptr, std::move(options), [this] { return now_; }};
  }
  int runs(const std::string& name) { return runs_[name]; }

  std::string key() const override { return key_; }
  std::vector<tuner::Variant> cpu_variants() const override { return variants_; }
  std::vector<tuner::Variant> shader_variants(gl::Context&) const override { return {}; }
  std::vector<tuner::Probe> probes() const override { return real_.probes(); }
  tuner::Probe workload() const override { return real_.workload(); }

 private:
  struct Fake final : tuner::Solver {
    Fake(Contest& owner, std::string title, double time, Body work)
        : contest(owner), name(std::move(title)), seconds(time), body(std::move(work)) {}
    void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
      contest.now_ += seconds;
      ++contest.runs_[name];
      body(inputs[0].host(), outputs[0].host());
    }
    std::string identity() const override { return contest.key_; }

    Contest& contest;
    std::string name;
    double seconds;
    Body body;
  };

  std::string key_;
  conv::Problem real_{kernel, {}, {PixelType::f32}, PixelType::f32, {40, 30}};
  std::vector<tuner::Variant> variants_;
  std::map<std::string, int> runs_;
  double now_ = 0;
};

VariantReport row(const std::vector<VariantReport>& rows, const std::string& name) {
  const auto found = std::ranges::find(rows, "cpu/" + name, &VariantReport::name);
  REQUIRE(found != rows.end());
  return *found;
}

}  // namespace

TEST_CASE("wrong variants are rejected, however fast they are") {
  Contest contest("wrong variants");
  const Body right = contest.right();
  contest.enter_right("right", 2, 0.5);
  contest.enter("flipped", 1, 0.01,
                [](ImageView in, MutableView out) { store_reference(in, out, kernel.flipped(), {}); });
  contest.enter("border-off-by-one", 1, 0.01, [](ImageView in, MutableView out) {
    store_reference(in, out, kernel, {.border = {BorderMode::reflect101}});
  });
  contest.enter("writes-nothing", 1, 0.01, [](ImageView, MutableView) {});
  contest.enter("slightly-off", 1, 0.01,
                [](ImageView in, MutableView out) { store_reference(in, out, kernel, {.scale = 1.0001}); });
  contest.enter("spreads-nan", 1, 0.01, [&](ImageView in, MutableView out) {
    Image leaky(out.size(), out.format());
    store_reference(in, leaky, {{1, 2, 1e-20}, {4, 5, 6}, {7, 8, -9}}, {});
    right(in, out);
    for (int y = 0; y < out.height(); ++y) {
      for (int x = 0; x < out.width(); ++x) out.row<float>(y)[x] += 0 * leaky.at(x, y);
    }
  });
  contest.enter("leaks", 1, 0.01, [](ImageView in, MutableView out) {
    store_reference(in, out, {{1, 2, 1e-20}, {4, 5, 6}, {7, 8, -9}}, {});
  });
  int calls = 0;
  contest.enter("stops-when-timed", 1, 0.01, [&](ImageView in, MutableView out) {
    if (in.width() != 40 || calls++ == 0) right(in, out);
  });
  contest.enter("throws", 1, 0.01, [](ImageView, MutableView) { throw Error("no luck"); });

  const auto rows = contest.search({.effort = Effort::exhaustive}).measure();
  CHECK(rows.front().name == "cpu/right");
  CHECK(rows.front().ms == doctest::Approx(500));
  for (const char* name : {"flipped", "border-off-by-one", "writes-nothing", "slightly-off", "spreads-nan",
                           "leaks", "stops-when-timed", "throws"}) {
    CAPTURE(name);
    CHECK(row(rows, name).status == VariantStatus::failed);
    CHECK_FALSE(row(rows, name).ms.has_value());
  }
  CHECK(row(rows, "spreads-nan").reason.starts_with("NaN and Inf"));
  CHECK_FALSE(row(rows, "leaks").reason.starts_with("NaN and Inf"));
  CHECK(row(rows, "throws").reason == "no luck");
  CHECK_THROWS_AS(contest.search({.variants = "cpu/flipped"}).plan(), Unsupported);
}

TEST_CASE("estimating validates one variant, once, and passes over a wrong one") {
  Contest contest("estimate");
  contest.enter("wrong", 1, 1, [](ImageView, MutableView) {});
  contest.enter_right("second", 2, 1);
  contest.enter_right("third", 3, 1);
  CHECK(contest.search({}).plan().variant == "cpu/second");
  const int validation_runs = contest.runs("second");
  CHECK(validation_runs > 0);
  CHECK(contest.search({}).plan().variant == "cpu/second");
  CHECK(contest.runs("second") == validation_runs);
  CHECK(contest.runs("third") == 0);
}

TEST_CASE("a variant that passed its probes and failed when timed stays out until it is timed again") {
  Contest contest("fails when timed");
  const Body right = contest.right();
  bool broken = true;
  contest.enter("racy", 1, 1, [&](ImageView in, MutableView out) {
    if (!broken || in.width() != 40) right(in, out);
  });
  contest.enter_right("sound", 2, 2);
  const PlanOptions only_racy{.variants = "cpu/racy"};
  CHECK(contest.search(only_racy).measure().front().status == VariantStatus::failed);
  CHECK(contest.search({}).plan().variant == "cpu/sound");
  CHECK_THROWS_AS(contest.search(only_racy).plan(), Unsupported);

  broken = false;
  CHECK(contest.search(only_racy).measure().front().status == VariantStatus::passed);
  CHECK(contest.search({}).plan().variant == "cpu/racy");
}

TEST_CASE("the clock overrules the cost model, and its choice is remembered") {
  Contest contest("remember");
  contest.enter_right("a:1", 1, 0.011);
  contest.enter_right("a:2", 2, 0.010);
  contest.enter_right("a:3", 99, 0.001);
  CHECK_FALSE(contest.search({}).plan().remembered);

  const auto rows = contest.search({.effort = Effort::measure}).measure();
  CHECK(row(rows, "a:3").status == VariantStatus::skipped);
  const tuner::Plan plan = contest.search({}).plan();
  CHECK(plan.variant == "cpu/a:2");
  CHECK(plan.remembered);
  CHECK(contest.search({}).forecast() == doctest::Approx(0.010));
  CHECK(contest.search({.effort = Effort::exhaustive}).plan().variant == "cpu/a:3");
}

TEST_CASE("the search stops when its time is up") {
  Contest contest("deadline");
  contest.enter_right("first", 1, 1);
  contest.enter_right("second", 1.1, 0.1);
  const auto rows = contest.search({.effort = Effort::measure, .seconds = 2}).measure();
  CHECK(row(rows, "first").status == VariantStatus::passed);
  CHECK(row(rows, "second").reason == "the time allowed was used up");
}

TEST_CASE("variants are chosen by name, family, glob and number") {
  const tuner::VariantFilter filter("2, compute/tile,*-strip:4x*");
  for (const char* name : {"fragment/unrolled", "fragment/unrolled-separable", "compute/tile:64x32",
                           "compute/separable-strip:4x16"})
    CHECK(filter.admits(name));
  for (const char* name : {"fragment/uniform", "compute/separable-tile:64x64", "cpu/direct"})
    CHECK_FALSE(filter.admits(name));
  CHECK_THROWS_AS(filter.check_known({"fragment/unrolled"}), InvalidArgument);
}

}  // namespace glconv::test
