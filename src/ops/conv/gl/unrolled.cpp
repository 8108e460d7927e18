#include <algorithm>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/tiling.hpp"
#include "ops/conv/gl/tap_code.hpp"

namespace glconv::conv {
namespace {

/// A compiler that sees equal weights turns w * a + w * b into w * (a + b), which overflows on the largest
/// floats, and those mark missing data in many files. So sums of floats are `precise`, and spell out each
/// fma.
bool keeps_order(const Stencil& stencil) { return stencil.spec->source_may_be_non_finite(); }
std::string_view sum_type(const Stencil& stencil) { return keeps_order(stencil) ? "precise Px" : "Px"; }

/// Writes what one source row adds to the outputs that it touches, with each weight named in the text.
class RowWriter {
 public:
  RowWriter(const Stencil& stencil, Form form, int outputs) : stencil_(stencil), outputs_(outputs) {
    if (form == Form::terms) {
      for (const SeparableTerm& term : stencil.spec->terms) {
        term_rows_.push_back(spell(term.row));
        term_columns_.push_back(spell(term.column));
      }
      if (stencil.size.depth > 1) pile_ = spell(stencil.spec->taps.pile_factor());
      return;
    }
    std::vector<double> row(stencil.size.width);
    for (int y = 0; y < stencil.size.height * stencil.size.depth; ++y) {
      for (int x = 0; x < stencil.size.width; ++x) row[x] = stencil.weight(x, y);
      dense_rows_.push_back(spell(row));
    }
  }

  /// Loads the row and, for terms, filters along it.
  void load(shader::Code& code, std::string_view y) const {
    code.line("int row = source_row({});", y);
    for (int x = 0; x < 4 * stencil_.quads_for(outputs_); x += 4) {
      const std::string names = fmt::format("v{}, v{}, v{}, v{}", x, x + 1, x + 2, x + 3);
      code.line("Px {0}; load_quad(left + {1}, row, {0});", names, x);
    }
    for (int term = 0; term < std::ssize(term_rows_); ++term) {
      for (int x = 0; x < outputs_; ++x) {
        code.line("{} {} = {};", sum_type(stencil_), pixel_name("along", x, term),
                  sum("", along(term_rows_[term], x)));
      }
    }
  }

  /// `start`, if any, plus what the loaded row adds to output x through this row of the kernel.
  std::string add(std::string_view start, int x, int kernel_row) const {
    if (!dense_rows_.empty()) return sum(start, along(dense_rows_[kernel_row], x));
    std::vector<Product> products;
    for (int term = 0; term < std::ssize(term_columns_); ++term) {
      const std::string& weight = term_columns_[term][kernel_row];
      if (!weight.empty()) products.push_back({weight, pixel_name("along", x, term)});
    }
    return sum(start, products);
  }

  /// `start`, if any, plus what a filtered plane adds through this plane of a separable kernel.
  std::string add_plane(std::string_view start, const std::string& filtered, int kernel_plane) const {
    std::vector<Product> products;
    if (!pile_[kernel_plane].empty()) products.push_back({pile_[kernel_plane], filtered});
    return sum(start, products);
  }

  PassCode finish(std::string text) const {
    return {std::move(text), table_.empty() ? WeightsIn::text : WeightsIn::uniform_block, table_};
  }

 private:
  struct Product {
    std::string weight;
    std::string value;
  };

  /// A zero that is written into the text is left out, as an empty name.
  std::vector<std::string> spell(std::span<const double> weights) {
    std::vector<std::string> names;
    for (const double weight : weights) {
      if (stencil_.spec->weights_change) {
        names.push_back(fmt::format("weights[{}].{}", table_.size() / 4, "xyzw"[table_.size() % 4]));
        table_.push_back(weight);
      } else {
        names.push_back(weight == 0 ? "" : shader::literal(weight, stencil_.spec->arithmetic));
      }
    }
    return names;
  }

  std::vector<Product> along(const std::vector<std::string>& weights, int x) const {
    std::vector<Product> products;
    for (int i = 0; i < std::ssize(weights); ++i) {
      if (!weights[i].empty()) products.push_back({weights[i], fmt::format("v{}", stencil_.shift() + x + i)});
    }
    return products;
  }

  std::string sum(std::string_view start, const std::vector<Product>& products) const {
    std::string total(start);
    for (const auto& [weight, value] : products) {
      if (total.empty()) {
        total = fmt::format("{} * {}", weight, value);
      } else if (keeps_order(stencil_)) {
        total = fmt::format("fma(Px({}), {}, {})", weight, value, total);
      } else {
        total += fmt::format(" + {} * {}", weight, value);
      }
    }
    return total.empty() ? "Px(0)" : total;
  }

  const Stencil& stencil_;
  int outputs_;
  std::vector<std::vector<std::string>> dense_rows_;
  std::vector<std::vector<std::string>> term_rows_;
  std::vector<std::vector<std::string>> term_columns_;
  std::vector<std::string> pile_;
  std::vector<double> table_;
};

/// Loads the rows under a block, and calls `add` for each output x, y with the row of the kernel that reaches
/// it.
void write_rows(shader::Code& code, const RowWriter& writer, Size block, int kernel_height,
                FunctionRef<void(int x, int y, int kernel_row)> add) {
  for (int row = 0; row < block.height + kernel_height - 1; ++row) {
    code.open();
    writer.load(code, fmt::format("top + {}", row));
    for (int y = std::max(row - kernel_height + 1, 0); y <= std::min(row, block.height - 1); ++y) {
      for (int x = 0; x < block.width; ++x) add(x, y, row - y);
    }
    code.close();
  }
}

/// Declares a block of sums, and filters one plane into it.
void write_block(shader::Code& code, const RowWriter& writer, const Stencil& stencil, Size block,
                 std::string_view prefix) {
  declare_sums(code, prefix, block, sum_type(stencil));
  write_rows(code, writer, block, stencil.size.height, [&](int x, int y, int kernel_row) {
    const std::string sum = pixel_name(prefix, x, y);
    code.line("{} = {};", sum, writer.add(kernel_row == 0 ? "" : sum, x, kernel_row));
  });
}

/// What the methods that load each source row once have in common.
class RowByRow : public Method {
 public:
  RowByRow(Size block, Form form) : block_(block), form_(form) {}

  bool skips_zero_weights(const Spec& spec) const override { return !spec.weights_change; }
  bool sums_terms() const override { return form_ == Form::terms; }

 protected:
  /// One float32 accumulator keeps to the accuracy rule for this many taps.
  static constexpr int longest_sum = 225;

  /// Multiply-adds per output: for each source row that is loaded, and for each row of the kernel.
  std::pair<double, double> products(const Stencil& stencil) const {
    const int terms = static_cast<int>(stencil.spec->terms.size());
    const Size size = stencil.size;
    if ((sums_terms() ? size.width + terms * size.height : size.area()) > longest_sum) {
      fail<Unsupported>("too many taps to write out");
    }
    const double lanes = stencil.lanes();
    if (sums_terms()) return {lanes * terms * size.width, lanes * terms};
    return {0, lanes * size.width};
  }

  static gl::Work checked(gl::Work work) {
    if (work.code_length > 30000) fail<Unsupported>("too many taps to write out");
    return work;
  }

  Size block_;
  Form form_;
};

class Unrolled final : public RowByRow {
 public:
  using RowByRow::RowByRow;

  gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const auto [per_load, per_kernel_row] = products(stencil);
    const double rows = block_.height + stencil.size.height - 1;
    const auto outputs = static_cast<double>(block_.area());
    const int quads = stencil.quads_for(block_.width);
    gl::Work work = block_work(block_, caps);
    work.multiply_adds = per_load * rows / block_.height + per_kernel_row * stencil.size.height;
    work.loads = rows * quads / outputs;
    work.waits = 1;
    work.registers =
        stencil.lanes() * (block_.width * std::min(block_.height, stencil.size.height + 1) + 4.0 * quads);
    // Finished rows wait to be stored.
    work.waiting = stencil.lanes() * block_.width * std::max(block_.height - stencil.size.height - 1, 0);
    if (caps.budget.loads_early) {
      const double all_at_once = stencil.lanes() * (outputs + rows * (block_.width + stencil.size.width - 1));
      work.waiting = std::max(work.waiting, all_at_once - work.registers);
    }
    work.code_length = 2 * outputs * (work.multiply_adds + 40 * work.loads);
    return checked(work);
  }

  PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const RowWriter writer(stencil, form_, block_.width);
    shader::Code body;
    write_block(body, writer, stencil, block_, "sum");
    store_sums(body, "store_quad", block_);
    return writer.finish(block_shader(stencil, block_, caps, body));
  }
};

class Strip final : public RowByRow {
 public:
  using RowByRow::RowByRow;

  gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const auto [per_load, per_kernel_row] = products(stencil);
    const double turns = 1 + (stencil.size.height - 1.0) / block_.height;
    const double per_turn = per_load + per_kernel_row * stencil.size.height;
    const int quads = stencil.quads_for(block_.width);
    gl::Work work = block_work(block_, caps);
    work.multiply_adds = turns * per_turn;
    work.loads = turns * quads / block_.width;
    work.waits = block_.height + stencil.size.height - 1;
    work.carried = turns * stencil.lanes() * (stencil.size.height - 1);
    work.registers = stencil.lanes() * (block_.width * stencil.size.height + 4.0 * quads);
    work.code_length =
        2 * (block_.width * (per_turn + 2 * stencil.lanes() * stencil.size.height) + 40 * quads);
    return checked(work);
  }

  // sum_x_k holds what has been added so far to the output that is k rows from being finished.
  PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const RowWriter writer(stencil, form_, block_.width);
    const int last = stencil.size.height - 1;
    shader::Code body;
    declare_sums(body, "sum", {block_.width, stencil.size.height}, sum_type(stencil));
    body.line("int rows = min(BLOCK_HEIGHT, target_shape.y - y) + KERNEL_HEIGHT - 1;");
    body.line("y -= KERNEL_HEIGHT - 1;");
    body.open("for (int j = 0; j < rows; ++j, ++y)");
    writer.load(body, "top + j");
    for (int k = 0; k <= last; ++k) {
      for (int x = 0; x < block_.width; ++x) {
        body.line("{} = {};", pixel_name("sum", x, k),
                  writer.add(k == last ? "" : pixel_name("sum", x, k + 1), x, last - k));
      }
    }
    body.open("if (j >= KERNEL_HEIGHT - 1)");
    store_sums(body, "store_quad", {block_.width, 1});
    body.close();
    body.close();
    return writer.finish(block_shader(stencil, block_, caps, body));
  }
};

class March final : public RowByRow {
 public:
  using RowByRow::RowByRow;

  Size largest_stencil(const Spec& spec, const gl::Capabilities&) const override { return spec.taps.size(); }

  gl::Work work(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const auto [per_load, per_kernel_row] = products(stencil);
    const Size taps = stencil.size;
    const double lanes = stencil.lanes();
    const double rows = block_.height + taps.height - 1;
    const int quads = stencil.quads_for(block_.width);
    const int planes = block_.depth + taps.depth - 1;
    if ((sums_terms() ? taps.width + taps.height + taps.depth : taps.height * taps.depth) > longest_sum ||
        planes * rows * quads * turns_per_edge_quad > most_turns) {
      fail<Unsupported>("too many taps to write out");
    }
    const auto outputs = static_cast<double>(block_.area());
    const double per_turn =
        sums_terms() ? per_load * rows / block_.height + per_kernel_row * taps.height + lanes * taps.depth
                     : (per_kernel_row + (sums_by_rows(taps) ? lanes : 0)) * taps.height * taps.depth;
    const double turns = 1.0 * planes / block_.depth;
    gl::Work work = block_work(block_, caps);
    work.multiply_adds = turns * per_turn;
    work.loads = turns * rows * quads / outputs;
    work.waits = planes;
    work.carried = turns * lanes * (taps.depth - 1);
    work.registers = lanes * (outputs * (taps.depth + (sums_terms() ? 1 : 0)) + 4.0 * quads);
    if (caps.budget.loads_early) work.waiting = lanes * (rows - 1) * (block_.width + taps.width - 1);
    work.code_length = 2 * (outputs * (per_turn + 2 * lanes * taps.depth) + 40 * rows * quads);
    return checked(work);
  }

  PassCode write(const Stencil& stencil, const gl::Capabilities& caps) const override {
    const RowWriter writer(stencil, form_, block_.width);
    shader::Code body;
    for (int k = 0; k < stencil.size.depth; ++k) declare_sums(body, unfinished(k), block_, sum_type(stencil));
    body.line("int front = first_plane + int(gl_WorkGroupID.z) * {};", block_.depth);
    body.line("int end = min(front + {}, target_depth);", block_.depth);
    body.line("taps_plane = KERNEL_DEPTH - 1;");
    body.open("for (target_plane = front - taps_plane; target_plane < end; ++target_plane)");
    sums_terms() ? add_filtered_plane(body, writer, stencil) : add_rows(body, writer, stencil.size);
    body.open("if (target_plane >= front)");
    store_sums(body, "store_quad", block_);
    body.close();
    body.close();
    return writer.finish(block_shader(stencil, block_, caps, body));
  }

 private:
  /// The sums of the output plane that is k planes from being finished.
  static std::string unfinished(int k) { return k == 0 ? "sum" : fmt::format("sum{}", k); }
  /// What they were a turn ago, if anything.
  static std::string earlier(int k, int x, int y, Size taps) {
    return k + 1 == taps.depth ? "" : pixel_name(unfinished(k + 1), x, y);
  }
  static bool sums_by_rows(Size taps) { return taps.volume() > longest_sum; }

  void add_rows(shader::Code& code, const RowWriter& writer, Size taps) const {
    write_rows(code, writer, block_, taps.height, [&](int x, int y, int kernel_row) {
      for (int k = 0; k < taps.depth; ++k) {
        const std::string sum = pixel_name(unfinished(k), x, y);
        const std::string start = kernel_row == 0 ? earlier(k, x, y, taps) : sum;
        const int row = (taps.depth - 1 - k) * taps.height + kernel_row;
        if (sums_by_rows(taps) && !start.empty()) {
          code.line("{} = {} + ({});", sum, start, writer.add("", x, row));
        } else {
          code.line("{} = {};", sum, writer.add(start, x, row));
        }
      }
    });
  }

  void add_filtered_plane(shader::Code& code, const RowWriter& writer, const Stencil& stencil) const {
    const Size taps = stencil.size;
    write_block(code, writer, stencil, block_, "plane");
    for_tiles({block_.width, block_.height, taps.depth}, {1, 1}, [&](Rect at) {
      code.line("{} = {};", pixel_name(unfinished(at.z), at.x, at.y),
                writer.add_plane(earlier(at.z, at.x, at.y, taps), pixel_name("plane", at.x, at.y),
                                 taps.depth - 1 - at.z));
    });
  }
};

}  // namespace

MethodPtr march(Size block, Form form) { return std::make_shared<March>(block, form); }
MethodPtr unrolled(Size block, Form form) { return std::make_shared<Unrolled>(block, form); }
MethodPtr strip(Size block, Form form) { return std::make_shared<Strip>(block, form); }

}  // namespace glconv::conv
