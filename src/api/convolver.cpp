#include "glconv/convolver.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <list>
#include <mutex>
#include <tuple>

#include "core/fork.hpp"

namespace glconv {
namespace {

/// Numbers are compared by their bits, since a border's value may be NaN.
bool same(const ConvOptions& a, const ConvOptions& b) {
  const auto fields = [](const ConvOptions& options) {
    const auto& [border, shape, color, correlate, anchor, normalize, scale, offset] = options;
    return std::tuple(border.mode, std::bit_cast<std::uint64_t>(border.value), shape, color, correlate,
                      anchor, normalize, scale, offset);
  };
  return fields(a) == fields(b);
}

struct Kept {
  Kernel kernel;
  ConvOptions options;
  std::optional<PixelType> type;
  Pipeline pipeline;
  /// Of the largest input so far, which the pipeline's buffers are in proportion to.
  std::size_t bytes = 0;
};

/// Idle pipelines. One that is in use is off the shelf, so threads never share one.
class Shelf {
 public:
  bool forked() const { return guard_.forked(); }

  /// A list of one, or of none.
  std::list<Kept> take(const Kernel& kernel, const ConvOptions& options, std::optional<PixelType> type) {
    std::list<Kept> taken;
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(newest_first_, [&](const Kept& kept) {
      return kept.type == type && same(kept.options, options) && kept.kernel == kernel;
    });
    if (found != newest_first_.end()) taken.splice(taken.end(), newest_first_, found);
    return taken;
  }

  void put_back(std::list<Kept>& taken) {
    constexpr int most_pipelines = 16;
    constexpr std::size_t most_bytes = std::size_t{256} << 20;
    std::list<Kept> dropped;  // Destroyed once the lock is released.
    const std::lock_guard lock(mutex_);
    newest_first_.splice(newest_first_.begin(), taken);
    std::size_t bytes = 0;
    int count = 0;
    const auto excess = std::ranges::find_if(newest_first_, [&](const Kept& kept) {
      bytes += kept.bytes;
      return ++count > most_pipelines || (count > 1 && bytes > most_bytes);
    });
    dropped.splice(dropped.end(), newest_first_, excess, newest_first_.end());
  }

 private:
  ForkGuard guard_;
  std::mutex mutex_;
  std::list<Kept> newest_first_;
};

}  // namespace

class Convolver::State {
 public:
  State(Device device, PlanOptions plan) : device_(std::move(device)), plan_(std::move(plan)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { delete &shelf(); }

  /// Lends `use` a pipeline. One that throws is not kept.
  template <class Input, class Use>
  void lend(const Input& input, const Kernel& kernel, const ConvOptions& options,
            std::optional<PixelType> type, Use use) {
    std::list<Kept> taken = shelf().take(kernel, options, type);
    if (taken.empty()) {
      taken.push_back({kernel, options, type, Pipeline(device_, plan_)});
      taken.front().pipeline.convolve(kernel, options);
      if (type) taken.front().pipeline.output_type(*type);
    }
    Kept& kept = taken.front();
    use(kept.pipeline);
    kept.bytes = std::max<std::size_t>(kept.bytes, input.size().area() * input.format().pixel_bytes());
    shelf().put_back(taken);
  }

 private:
  /// A fork's child abandons its parent's shelf, whose lock may be held and whose plans may need GL.
  Shelf& shelf() {
    Shelf* known = shelf_;
    if (!known->forked()) return *known;
    auto* fresh = new Shelf;
    if (!shelf_.compare_exchange_strong(known, fresh)) delete fresh;
    return *shelf_;
  }

  Device device_;
  PlanOptions plan_;
  std::atomic<Shelf*> shelf_ = new Shelf;
};

Convolver::Convolver(Device device, PlanOptions options)
    : state_(std::make_unique<State>(std::move(device), std::move(options))) {}
Convolver::Convolver(Convolver&& other) noexcept = default;
Convolver& Convolver::operator=(Convolver&& other) noexcept = default;
Convolver::~Convolver() = default;

Image Convolver::operator()(ImageView input, const Kernel& kernel, const ConvOptions& options,
                            std::optional<PixelType> type) const {
  Image output;
  state_->lend(input, kernel, options, type, [&](Pipeline& pipeline) { output = pipeline(input); });
  return output;
}

void Convolver::operator()(ImageView input, const Kernel& kernel, const ConvOptions& options,
                           MutableView output) const {
  state_->lend(input, kernel, options, {}, [&](Pipeline& pipeline) { pipeline(input, output); });
}

DeviceImage Convolver::operator()(const DeviceImage& input, const Kernel& kernel, const ConvOptions& options,
                                  std::optional<PixelType> type) const {
  DeviceImage output = input;
  state_->lend(input, kernel, options, type, [&](Pipeline& pipeline) { output = pipeline(input); });
  return output;
}

void Convolver::operator()(const DeviceImage& input, const Kernel& kernel, const ConvOptions& options,
                           const DeviceImage& output) const {
  state_->lend(input, kernel, options, {}, [&](Pipeline& pipeline) { pipeline(input, output); });
}

}  // namespace glconv
