#include "ops/conv/missing/variants.hpp"

#include <algorithm>
#include <cmath>

#include "ops/conv/gl/variants.hpp"
#include "ops/conv/missing/gl/gap_scan.hpp"
#include "ops/conv/missing/gl/two_sums.hpp"
#include "ops/conv/volume/gl/variants.hpp"

namespace glconv::conv::missing {
namespace {

/// Runs the plain variant on an image without gaps, and another on the rest.
class Chooser final : public volume::Solver {
 public:
  Chooser(gl::Context& context, volume::SpecPtr spec, const tuner::Variant& plain,
          const tuner::Variant& with_gaps)
      : Solver(std::move(spec)), context_(context), plain_(plain.build()), with_gaps_(with_gaps.build()) {}

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    context_.run([&] {
      run_part(scan_.finds_any(context_, inputs[0]) ? *with_gaps_ : *plain_, *this, inputs[0], outputs[0]);
    });
  }

  void prefetch() override {
    context_.run([&] { scan_.prepare(context_); });
    plain_->prefetch();
    with_gaps_->prefetch();
  }
  std::string identity() const override {
    return digest(scan_.source().text) + plain_->identity() + with_gaps_->identity();
  }
  std::string listing() const override {
    return scan_.source().text + plain_->listing() + with_gaps_->listing();
  }

 private:
  gl::Context& context_;
  GapScan scan_{spec().plane};
  std::unique_ptr<tuner::Solver> plain_;
  std::unique_ptr<tuner::Solver> with_gaps_;
};

/// Whether both sums fit the four lanes of one pass. Weighted colour has its own use for the last.
bool has_room_for_pairs(const volume::Spec& spec) {
  return spec.taps.depth() == 1 && spec.plane.lanes() <= 2 && spec.plane.color != ColorMode::weighted;
}

/// Two sums have another best size of block than one.
const tuner::Variant& quickest_of_family(const std::vector<tuner::Variant>& variants,
                                         const tuner::Variant& member) {
  const auto family = [](std::string_view name) { return name.substr(0, name.find(':')); };
  return *std::ranges::min_element(variants, {}, [&](const tuner::Variant& variant) {
    return std::pair(family(variant.name) != family(member.name), variant.estimate);
  });
}

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const volume::SpecPtr& spec,
                                            Size input_size) {
  if (spec->plane.input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
  const auto plain_variants = [&](const volume::SpecPtr& part) {
    if (part->taps.depth() > 1) return volume::shader_variants(context, part, input_size);
    return conv::shader_variants(context, {part, &part->plane}, input_size);
  };
  std::vector<tuner::Variant> variants;
  if (has_room_for_pairs(*spec)) {
    Spec pairs = spec->plane;
    pairs.summand = Summand::known_pairs;
    variants = plain_variants(as_volume(pairs));
  } else {
    variants = two_sum_variants(context, spec, input_size, plain_variants);
  }
  if (std::isnan(spec->plane.border.value) || !context.caps().info.limits.compute_shaders) return variants;

  const std::vector<tuner::Variant> plain = plain_variants(spreading(*spec));
  const std::vector<tuner::Variant> reweighting = variants;
  const double scan_seconds = GapScan::seconds(spec->plane, input_size, context.caps());
  for (tuner::Variant& variant : variants) {
    const tuner::Variant& without_gaps = counterpart(plain, variant);
    const tuner::Variant& with_gaps = quickest_of_family(reweighting, variant);
    if (variant.storage != Storage::buffer || without_gaps.name != variant.name ||
        std::isinf(with_gaps.estimate) || scan_seconds + without_gaps.estimate > with_gaps.estimate)
      continue;
    variant = without_gaps;
    variant.build = [&context, spec, without_gaps, with_gaps] {
      return std::make_unique<Chooser>(context, spec, without_gaps, with_gaps);
    };
    variant.estimate += scan_seconds;
    variant.build_estimate += with_gaps.build_estimate;
  }
  return variants;
}

}  // namespace glconv::conv::missing
