#include "core/parallel.hpp"
#include "ops/resize/cpu/loops.hpp"
#include "ops/resize/cpu/resampler.hpp"

namespace glconv::resize {
namespace {

class Halves final : public Resampler {
 public:
  explicit Halves(Halver halve) : halve_(halve) {}

  void prepare(const Place& place) override {
    left_ = 2 * place.output_window.x - place.input_window.x;
    top_ = 2 * place.output_window.y - place.input_window.y;
  }

  void run(ImageView input, MutableView output) override {
    parallel_rows(output.height(), 5 * output.row_bytes(), [&](int first, int end) {
      for (int y = first; y < end; ++y) {
        halve_(input.address(left_, top_ + 2 * y), input.address(left_, top_ + 2 * y + 1), output.row(y),
               std::ptrdiff_t{output.width()} * output.channels(), output.channels());
      }
    });
  }

 private:
  Halver halve_;
  int left_ = 0;
  int top_ = 0;
};

}  // namespace

std::unique_ptr<Resampler> make_halves(const Spec& spec) {
  const bool is_box = spec.method == Method::area || (spec.method == Method::linear && !spec.antialias);
  const bool is_plain =
      spec.output == spec.input.type && spec.input.channels <= 4 && !has_straight_alpha(spec);
  const Halver halve = halver(spec.output);
  return is_box && is_plain && halve != nullptr ? std::make_unique<Halves>(halve) : nullptr;
}

}  // namespace glconv::resize
