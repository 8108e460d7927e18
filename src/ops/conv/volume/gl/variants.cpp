#include "ops/conv/volume/gl/variants.hpp"

#include <algorithm>

#include "ops/conv/gl/fft_solver.hpp"
#include "ops/conv/gl/fft_variants.hpp"
#include "ops/conv/gl/schedule_solver.hpp"
#include "ops/conv/gl/variants.hpp"
#include "ops/conv/volume/gl/slab_solver.hpp"
#include "ops/conv/volume/gl/stages.hpp"

namespace glconv::conv::volume {
namespace {

class VariantList {
 public:
  VariantList(gl::Context& context, const SpecPtr& spec, Size input)
      : context_(context), spec_(spec), input_(input) {}

  std::vector<tuner::Variant> take() { return std::move(variants_); }

  void add_dense() {
    const conv::SpecPtr stage = whole_stage(*spec_);
    add_marching("direct", stage, Form::dense);
    for (const tuner::Variant& sums : variants_on_volumes(context_, stage, slab(), {"rows", "tile"}))
      add(sums.name, {{}, sums});
    add_transforms(stage);
  }

  void add_piles() {
    for (const tuner::Variant& pile : piles(pile_stage(*spec_)))
      add("compute/pile-" + pile.name.substr(pile.name.find('/') + 1), {pile, {}});
  }

  /// In one trip through memory, or else the best pile and then each of the variants for images.
  void add_separable() {
    add_marching("separable-march", factored_stage(*spec_), Form::terms);
    const std::optional<TwoStages> stages = two_stages(*spec_);
    if (!stages) return;
    const tuner::Variant pile = std::ranges::min(piles(stages->pile), {}, &tuner::Variant::estimate);
    for (const tuner::Variant& planes :
         variants_on_volumes(context_, stages->planes, slab(),
                             {"separable-direct", "separable-strip", "separable-tile", "separable-passes"}))
      add(planes.name, {pile, planes});
  }

  void refuse(std::string name, std::string reason) {
    variants_.push_back(tuner::unsupported(std::move(name), Storage::buffer, std::move(reason)));
    variants_.back().concerns_problem = false;
  }

 private:
  /// The input's width and height, and the planes that one slab makes.
  Size slab(int most_planes = INT_MAX) const {
    return {input_.width, input_.height,
            slab_depth(*spec_, input_, spec_->output_size(input_), most_planes, context_.caps())};
  }

  std::vector<tuner::Variant> piles(const conv::SpecPtr& stage) const {
    return variants_on_volumes(context_, stage, {input_.width, slab().depth, input_.height},
                               {"direct", "strip", "column"});
  }

  void add(std::string name, SlabStages stages) {
    variants_.push_back(slab_variant(std::move(name), context_, spec_, input_, std::move(stages)));
  }

  void add_marching(std::string_view family, const conv::SpecPtr& stage, Form form) {
    for (const Size block :
         {Size{4, 1, 16}, {4, 2, 16}, {4, 4, 16}, {4, 1, 64}, {4, 2, 64}, {4, 4, 64}, {8, 4, 64}}) {
      const std::string name = fmt::format("compute/{}:{}", family, to_string(block));
      add(name, {{},
                 schedule_variant(name, context_, stage, slab(),
                                  whole_kernel(*stage, march(block, form), context_.caps()))});
    }
  }

  void add_transforms(const conv::SpecPtr& stage) {
    // Smaller kernels are better served by plain sums, and narrower ones by smaller tiles.
    constexpr int fewest_taps = 7 * 7 * 7;
    const Size taps = stage->taps.size();
    std::vector types = {stage->arithmetic};
    if (stage->arithmetic != PixelType::f64) types.push_back(PixelType::f64);
    for (const auto& [side, shortest] : {std::pair{128, 1}, {256, 17}, {512, 41}}) {
      for (const PixelType type : types) {
        const int most_planes = fft_most_planes(*stage, {side, type}, context_.caps());
        const tuner::Variant transforms =
            fft_volume_variant(context_, stage, {side, type}, slab(most_planes));
        add(transforms.name, {{}, transforms, most_planes});
        variants_.back().concerns_problem =
            taps.volume() >= fewest_taps && std::max(taps.width, taps.height) >= shortest;
      }
    }
  }

  gl::Context& context_;
  const SpecPtr& spec_;
  Size input_;
  std::vector<tuner::Variant> variants_;
};

}  // namespace

std::vector<tuner::Variant> shader_variants(gl::Context& context, const SpecPtr& spec, Size input_size) {
  // Beyond this, even listing the slices of a dense sum takes time.
  constexpr int most_taps_beside_factors = 64 * 64 * 64;
  if (spec->plane.input.channels > tuner::most_shader_channels) return tuner::too_many_channels();
  const Size taps = spec->taps.size();
  VariantList list(context, spec, input_size);
  if (!spec->factors || taps.volume() <= most_taps_beside_factors) list.add_dense();
  if (taps.area() == 1) {
    list.add_piles();
  } else if (spec->factors) {
    list.add_separable();
  } else {
    list.refuse("compute/separable-passes", "the kernel is not separable");
  }
  return list.take();
}

}  // namespace glconv::conv::volume
