#include "ops/conv/missing/gl/two_sums.hpp"

#include <cmath>

#include "gl/store.hpp"
#include "ops/conv/gl/built_pass.hpp"

namespace glconv::conv::missing {
namespace {

Pass join_pass(const Spec& spec, Storage storage) {
  return {storage == Storage::buffer ? unrolled({4, 1}, Form::dense) : fragment_constant(),
          {&spec, {1, 1}, {0, 0}, [](int, int) { return 1.0; }, true},
          Slot::known_sums,
          Slot::output,
          Slot::known_weights};
}

/// Its one weight is the total.
Spec joining(const volume::Spec& whole) {
  Spec spec = whole.plane;
  spec.taps = Kernel{{whole.taps.sum()}};
  spec.weights_change = false;
  return spec;
}

class TwoSums final : public volume::Solver {
 public:
  TwoSums(gl::Context& context, const volume::SpecPtr& spec, const tuner::Variant& values,
          const tuner::Variant& flags)
      : Solver(spec),
        context_(context),
        values_(values.build()),
        flags_(flags.build()),
        joining_(joining(*spec)),
        join_(join_pass(joining_, values.storage), LoadStore::Flags::none, context.caps()),
        sums_(gl::Store::for_solver(context)),
        weights_(gl::Store::for_solver(context)) {}

  void run(std::span<const Surface> inputs, std::span<const Surface> outputs) override {
    context_.run([&] {
      prefetch();
      const Size size = outputs[0].size();
      const Format format = slot_format(joining_, Slot::known_sums);
      const Surface sums = sums_.shape(outputs[0].storage(), size, format);
      const Surface weights = weights_.shape(outputs[0].storage(), size, format);
      run_part(*values_, *this, inputs[0], sums);
      run_part(*flags_, *this, inputs[0], weights);
      for (int z = 0; z < size.depth; ++z) {
        const int under = plane_under_anchor(*this, z, inputs[0].size().depth);
        join_.run(context_, {.input = inputs[0].plane(std::max(under, 0)),
                             .output = outputs[0].plane(z),
                             .known_sums = sums.plane(z),
                             .known_weights = weights.plane(z),
                             .input_is_border = under < 0});
      }
    });
  }

  void prefetch() override {
    context_.run([&] {
      values_->prefetch();
      flags_->prefetch();
      join_.prepare(context_);
    });
  }
  std::string identity() const override {
    return values_->identity() + flags_->identity() + digest(join_.source().text);
  }
  std::string listing() const override {
    return values_->listing() + flags_->listing() + join_.source().text;
  }

 private:
  gl::Context& context_;
  std::unique_ptr<tuner::Solver> values_;
  std::unique_ptr<tuner::Solver> flags_;
  Spec joining_;
  BuiltPass join_;
  gl::Store sums_;
  gl::Store weights_;
};

/// Adds what the last pass takes.
void add_join(tuner::Variant& variant, const volume::Spec& spec, Size input, const gl::Capabilities& caps) {
  const Spec last = joining(spec);
  const Pass pass = join_pass(last, variant.storage);
  const Size output = spec.output_size(input);
  gl::check_fits(caps, variant.storage, output, slot_format(last, Slot::known_sums));
  const gl::Work work = pass.method->work(pass.stencil, caps);
  variant.estimate += output.depth * gl::run_seconds(work, workload_of(pass, input.plane()), caps);
  variant.build_estimate += gl::compile_seconds(work, caps);
}

}  // namespace

std::vector<tuner::Variant> two_sum_variants(gl::Context& context, const volume::SpecPtr& spec,
                                             Size input_size, PlainVariants plain) {
  const std::vector<tuner::Variant> all_flags =
      plain(sum_of(Summand::known_flags, *spec, spec->plane.lanes()));
  std::vector<tuner::Variant> variants = plain(sum_of(Summand::known_values, *spec, spec->plane.lanes()));
  for (tuner::Variant& variant : variants) {
    if (std::isinf(variant.estimate)) continue;
    const tuner::Variant& flags = counterpart(all_flags, variant);
    variant.build = [&context, spec, values = variant, flags] {
      return std::make_unique<TwoSums>(context, spec, values, flags);
    };
    variant.estimate += flags.estimate;
    variant.build_estimate += flags.build_estimate;
    try {
      if (std::isinf(flags.estimate) || flags.storage != variant.storage)
        throw Unsupported("nothing of its kind can sum the known pixels' weights");
      add_join(variant, *spec, input_size, context.caps());
    } catch (const Unsupported& error) {
      variant = tuner::unsupported(variant.name, variant.storage, error.what());
    }
  }
  return variants;
}

}  // namespace glconv::conv::missing
