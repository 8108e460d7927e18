// Ranks under large footprints. Tiles are sorted, so that a window's histogram needs only a few buckets of
// ranks, whatever the type of the values.
#include <bit>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "gl/store.hpp"
#include "gl/transfer.hpp"
#include "ops/rank/edges.hpp"
#include "ops/rank/gl/families.hpp"

namespace glconv::rank {
namespace {

/// The entries that a workgroup sorts in shared memory, and its invocations.
constexpr int chunk = 1024;
constexpr int sorters = 256;
constexpr int buckets = 128;
constexpr int selectors = 64;
enum Binding : int { values, entries = 2, ranks, offsets };
enum Stage : std::uint8_t { sort_chunks, sort_stride, select, store };

struct Tiling {
  Tiling(const Spec& spec, int times) : edges(spec.around.footprint, 1) {
    const Size footprint = spec.around.footprint.size();
    const glm::ivec3 sides = sides_of(footprint);
    list = static_cast<int>(
        std::bit_ceil<std::uint64_t>(std::max<std::int64_t>(times * footprint.volume(), chunk)));
    // The axis that has the largest share of margins grows first.
    for (glm::ivec3 larger = block; spec.around.source_size(size_with(larger)).volume() <= list;) {
      block = larger;
      const auto margin = [&](int axis) { return (sides[axis] - (axis == 0 ? 0.5 : 1)) / block[axis]; };
      ++larger[std::max({0, 1, 2}, [&](int a, int b) { return margin(a) < margin(b); })];
    }
    const int per_step = static_cast<int>(edges.gained.size()) + buckets / 2 + list / buckets;
    const int longest = std::clamp((50000 - spec.count()) / per_step, 1, 32);
    piece = ceil_div(block.y, ceil_div(block.y, longest));
    turns = spec.count() + buckets + 1.0 * piece * per_step;
  }

  int invocations() const { return block.x * ceil_div(block.y, piece) * block.z; }

  Edges edges;
  /// The entries of a tile, and the outputs that it makes.
  int list = 0;
  glm::ivec3 block{1};
  /// The rows that one invocation makes, and the most turns that its loops take.
  int piece = 0;
  double turns = 0;
};

std::vector<shader::Source> sources_for(const Spec& spec, const Tiling& tiling) {
  const PixelType real = arithmetic_of(spec);
  std::vector<shader::Source> sources;
  for (const Stage stage : {sort_chunks, sort_stride, select}) {
    shader::Code code = shader::preamble(shader::Stage::compute, real);
    shader::ImageAccess access(code, real);
    declare_keys(code, access, Storage::buffer, spec);
    code.define("LIST", tiling.list);
    code.define("BLOCK", fmt::format("ivec3({}, {}, {})", tiling.block.x, tiling.block.y, tiling.block.z));
    code.define("INVOCATIONS", stage == select ? selectors : sorters);
    code.define("CHUNK", chunk);
    code.define_flag("IN_CHUNKS", stage == sort_chunks);
    code.define("BUCKETS", buckets);
    code.define("PIECE", tiling.piece);
    code.define("EDGE", tiling.edges.gained.size());
    code.append(shader::embedded("rank/tiles.glsl"));
    code.append(shader::embedded(stage == select ? "rank/select.comp" : "rank/sort.comp"));
    sources.push_back({shader::Stage::compute, code.text()});
  }
  per_pixel::Text text(Storage::buffer, real, spec.input.with(spec.output),
                       neighbourhood::planes_prologue(Storage::buffer));
  text.access().readable({"values", per_pixel::first_free_binding, Storage::buffer, spec.input.with(real)});
  text.code().line("uniform int values_plane_rows;");
  text.code().line(
      "Real4 pixel(ivec2 at) {{ return values_read(at.x, at.y + OWN_PLANE * values_plane_rows); }}");
  sources.push_back(text.source());
  return sources;
}

Image offsets_for(const Spec& spec, const Tiling& tiling) {
  const Footprint& footprint = spec.around.footprint;
  const Size tile = spec.around.source_size(size_with(tiling.block));
  std::vector<std::int32_t> all;
  for (const auto& places : {footprint.places(), tiling.edges.gained, tiling.edges.lost}) {
    for (const glm::ivec3 place : places)
      all.push_back((place.z * tile.height + place.y) * tile.width + place.x);
  }
  for (const double weight : footprint.mask().weights()) all.push_back(static_cast<std::int32_t>(weight));
  return Image(ImageView(all.data(), {static_cast<int>(all.size()), 1}, {PixelType::i32}));
}

class SortedSolver final : public neighbourhood::ShaderSolver {
 public:
  SortedSolver(gl::Context& context, const Spec& spec, const Tiling& tiling)
      : ShaderSolver(context, spec.around, arithmetic_of(spec), sources_for(spec, tiling), spec.text()),
        tiling_(tiling),
        real_(spec.input.with(arithmetic_of(spec))),
        host_offsets_(offsets_for(spec, tiling)) {}

 private:
  void solve(const Surface& input, const Surface& output) override {
    // Each batch has enough work for the largest GPU.
    constexpr int most_entries = 1 << 22;
    if (!offsets_) {
      offsets_ = offset_store_.shape(Storage::buffer, host_offsets_.size(), host_offsets_.format());
      gl::copy(&context(), host_offsets_.view(), *offsets_);
    }
    tile_counts_ = ceil_div(sides_of(output.size()), tiling_.block);
    const int lists = tile_counts_.x * tile_counts_.y * tile_counts_.z * real_.channels;
    const std::int64_t fitting = context().caps().info.limits.buffer_bytes / 16;
    const int batch =
        std::clamp(static_cast<int>(std::min<std::int64_t>(most_entries, fitting) / tiling_.list), 1, lists);
    entries_ = entry_store_.shape(Storage::buffer, {tiling_.list, batch}, {real_.type, 2});
    ranks_ = rank_store_.shape(Storage::buffer, {tiling_.list, batch}, {PixelType::i32});
    const Surface values = value_store_.shape(Storage::buffer, output.size(), real_);
    for (first_list_ = 0; first_list_ < lists; first_list_ += batch) {
      sort(input, std::min(batch, lists - first_list_));
      select_into(values.buffer(), std::min(batch, lists - first_list_));
    }
    gl::Launch launch = start(Stage::store);
    bind(launch, "values", per_pixel::first_free_binding, values);
    bind_result(launch, output);
    per_pixel::run(launch, output, 1);
  }

  gl::Launch start_on_lists(Stage stage) {
    gl::Launch launch = start(stage);
    launch.storage_buffer(Binding::entries, entries_.buffer().buffer);
    launch.storage_buffer(Binding::ranks, ranks_.buffer().buffer);
    launch.set("first_list", first_list_);
    launch.set("tile_counts", {tile_counts_.x, tile_counts_.y});
    return launch;
  }

  void sort(const Surface& input, int lists) {
    for (int run = chunk; run <= tiling_.list; run *= 2) {
      for (int stride = run / 2; stride >= chunk; stride /= 2) {
        gl::Launch launch = start_on_lists(sort_stride);
        launch.set("run_length", run);
        launch.set("stride", stride);
        launch.dispatch({tiling_.list / 2, lists}, {sorters, 1}, gl::watchdog_load({.loads = 4}, real_.type));
      }
      gl::Launch launch = start_on_lists(sort_chunks);
      bind_source(launch, input);
      launch.set("run_length", run);
      launch.dispatch({tiling_.list, lists}, {chunk, 1}, gl::watchdog_load({.loads = 60}, real_.type));
    }
  }

  void select_into(const BufferView& values, int lists) {
    const auto bytes = static_cast<int>(size_of(real_.type));
    gl::Launch launch = start_on_lists(Stage::select);
    launch.storage_buffer(Binding::values, values.buffer);
    launch.storage_buffer(Binding::offsets, offsets_->buffer().buffer);
    launch.set("values_size", {values.size.width, values.size.height});
    launch.set("values_depth", values.size.depth);
    launch.set("values_steps", {values.pitch / bytes, values.plane_pitch / bytes});
    launch.dispatch({tiling_.invocations(), lists}, {selectors, 1},
                    gl::watchdog_load({.loads = 2 * tiling_.turns}, real_.type));
  }

  Tiling tiling_;
  Format real_;
  Image host_offsets_;
  gl::Store offset_store_ = gl::Store::for_solver(context());
  gl::Store entry_store_ = gl::Store::for_solver(context());
  gl::Store rank_store_ = gl::Store::for_solver(context());
  gl::Store value_store_ = gl::Store::for_solver(context());
  std::optional<Surface> offsets_;
  Surface entries_;
  Surface ranks_;
  glm::ivec3 tile_counts_{};
  int first_list_ = 0;
};

}  // namespace

tuner::Variant from_sorted_tiles(const Job& job, int times) {
  const Spec& spec = *job.spec;
  if (spec.around.footprint.size().volume() > INT16_MAX)
    fail<Unsupported>("it takes footprints of up to {} pixels", INT16_MAX);
  const Tiling tiling(spec, times);
  neighbourhood::check_turns(job.caps(), tiling.turns);
  gl::check_fits(job.caps(), Storage::buffer, job.size, spec.input.with(arithmetic_of(spec)));
  gl::check_fits(job.caps(), Storage::buffer, {tiling.list, 1}, {arithmetic_of(spec), 2});
  const double stages = std::log2(tiling.list);
  const double long_stages = stages - std::log2(chunk);
  const double entries = tiling.list / static_cast<double>(size_with(tiling.block).volume());
  const double counted =
      1.0 * spec.count() / tiling.piece + 2.0 * static_cast<double>(tiling.edges.gained.size());
  const double scanned = 0.7 * tiling.list / buckets;
  const int channels = spec.input.channels;
  const gl::Work work{
      .tile = size_with(tiling.block),
      .invocations = tiling.invocations(),
      .multiply_adds = channels * (3 * entries * stages * stages + 20 * scanned),
      .loads = channels * (entries * (long_stages + 2) * (long_stages + 2) + 2 * counted + scanned),
      .shared_moves = channels * (entries * (55 + 10 * long_stages) + counted / 2 + buckets / 8.0)};
  return {.name = {},
          .estimate = job.seconds(work, Storage::buffer),
          .build_estimate = 4 * gl::compile_seconds({}, job.caps()),
          .build = [job, tiling] { return std::make_unique<SortedSolver>(job.context, *job.spec, tiling); }};
}

}  // namespace glconv::rank
