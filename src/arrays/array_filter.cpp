#include "arrays/array_filter.hpp"

#include "arrays/long_weights.hpp"
#include "core/numbers.hpp"

namespace glconv::arrays {

void ArrayFilter::run(const ArrayView& input, Window window, const ArrayView& output) {
  if (overlap(input, output)) return run(copy_of(input).view(), std::move(window), output);
  if (gains_by_cutting(window, output)) return run_cut_into_rows(*this, input, window, output);
  const Pieces pieces(input, window, output);
  const std::pair types(input.type, output.type);
  const auto fits = [&](const Kept& kept) {
    return kept.types == types && kept.placing == pieces.placing() && kept.window == window;
  };
  const auto make = [&] {
    Kept kept{std::move(window), pieces.placing(), types};
    kept.runners.emplace_back(device_, operation_for(kept.window, kept.placing));
    return kept;
  };
  pool_.lend(bytes_in(pieces.at(0).first) + bytes_for_a_weight * window.weights.size(), fits, make,
             [&](Kept& kept) { run_pieces(kept, pieces); });
}

void ArrayFilter::run_pieces(Kept& kept, const Pieces& pieces) const {
  constexpr double seconds_worth_threads = 30e-6;
  constexpr std::ptrdiff_t most_tasks = 1 << 16;
  const std::pair largest = pieces.at(0);
  const auto run_some = [&](PieceRunner& runner, std::ptrdiff_t first, std::ptrdiff_t end) {
    for (std::ptrdiff_t index = first; index < end; ++index) {
      const auto [from, to] = pieces.at(index);
      // The last part of an axis is shorter, which needs another plan only where that is the channels.
      from.channels() == largest.first.channels() ? runner.plan(largest.first, largest.second)
                                                  : runner.plan(from, to);
      runner.run(from, to);
    }
  };
  const double seconds =
      kept.runners.front().plan(largest.first, largest.second) * static_cast<double>(pieces.count());
  if (pieces.count() == 1) return kept.runners.front().run(largest.first, largest.second);
  const int threads = thread_count();
  if (!kept.runners.front().is_direct() || pieces.count() / 4 < threads || seconds < seconds_worth_threads)
    return run_some(kept.runners.front(), 0, pieces.count());

  const ops::OperationPtr operation = kept.runners.front().operation();
  while (std::ssize(kept.runners) < threads) kept.runners.emplace_back(device_, operation);
  const std::ptrdiff_t each = ceil_div(pieces.count(), most_tasks);
  parallel_tasks(static_cast<int>(ceil_div(pieces.count(), each)), threads, [&](int task, int worker) {
    const Alone alone;
    run_some(kept.runners[worker], task * each, std::min((task + 1) * each, pieces.count()));
  });
}

}  // namespace glconv::arrays
