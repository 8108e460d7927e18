#include "core/fail.hpp"
#include "ops/rank/gl/families.hpp"
#include "ops/rank/piled.hpp"

namespace glconv::rank {
namespace {

/// The invocations of a workgroup.
constexpr int columns = 32;
constexpr int piles = 4;

struct Written {
  /// In terms of the macros INPUT(x, y, z) and OUTPUT(index, key).
  std::string text = {};
  double loads = 0;
  double comparisons = 0;
  int slots = 0;
};

Written written(const Spec& spec, int outputs) {
  const Piled piled(spec.around.footprint, 1, outputs, spec.rank);
  const Network network = network_for(piled.pile);
  shader::Code code;
  Written made{.slots = network.slots};
  // Each value gets a name of its own, so a slot that is written cannot be one that is still to be read.
  std::vector<int> names(network.slots);
  int next = 0;
  for (const auto& [kind, a, b, low, high] : network.instructions) {
    if (kind == Instruction::Kind::load) {
      const glm::ivec3 place = piled.place_of(a);
      code.line("Key k{} = INPUT({}, {}, {});", names[low] = next++, place.x, place.y, place.z);
      ++made.loads;
    } else if (kind == Instruction::Kind::store) {
      code.line("OUTPUT({}, k{});", b, names[a]);
    } else {
      const std::string pair = fmt::format("(k{}, k{})", names[a], names[b]);
      for (const auto& [slot, function] : {std::pair(low, "lesser"), std::pair(high, "greater")}) {
        if (slot == Instruction::unused) continue;
        code.line("Key k{} = {}{};", names[slot] = next++, function, pair);
        made.comparisons += arithmetic_of(spec) == PixelType::f64 ? 3 : 1;
      }
    }
  }
  made.text = code.text();
  return made;
}

std::string alone(const Written& network) {
  return shader::embedded("rank/alone.glsl", {{"network", network.text}});
}

class NetworkSolver final : public neighbourhood::ShaderSolver {
 public:
  NetworkSolver(gl::Context& context, const Spec& spec, shader::Source source, const gl::Work& work)
      : ShaderSolver(context, spec.around, arithmetic_of(spec), {std::move(source)}),
        tile_(work.tile),
        load_(gl::watchdog_load(work, arithmetic_of(spec)) * piles) {}

 private:
  void solve(const Surface& input, const Surface& output) override {
    gl::Launch launch = start(0);
    bind_source(launch, input);
    if (output.storage() == Storage::texture) return per_pixel::run(launch, output, 1, load_);
    bind_result(launch, output);
    launch.dispatch(output.size(), tile_, load_);
  }

  Size tile_;
  /// With room for gaps, which take a network for each output.
  double load_;
};

tuner::Variant variant_for(const Job& job, Storage storage, const gl::Work& work,
                           const std::function<shader::Source()>& source) {
  gl::check_budget(work, arithmetic_of(*job.spec), job.caps());
  return {.name = {},
          .estimate = job.seconds(work, storage),
          .build_estimate = gl::compile_seconds(work, job.caps()),
          .build = [job, work, source] {
            return std::make_unique<NetworkSolver>(job.context, *job.spec, source(), work);
          }};
}

}  // namespace

tuner::Variant single_networks(const Job& job, Storage storage) {
  constexpr int most_taps = 49;
  if (job.spec->around.footprint.size().volume() > most_taps)
    fail<Unsupported>("it takes footprints of up to {} pixels", most_taps);
  const Written network = written(*job.spec, 1);
  const int channels = job.spec->input.channels;
  const gl::Work work{.multiply_adds = channels * network.comparisons,
                      .loads = channels * network.loads,
                      .registers = 1.0 * network.slots,
                      .code_length = network.comparisons + 10 * network.loads};
  return variant_for(job, storage, work, [spec = job.spec, network, storage] {
    per_pixel::Text text(storage, arithmetic_of(*spec), spec->input.with(spec->output),
                         neighbourhood::planes_prologue(storage));
    declare_keys(text.code(), text.access(), storage, *spec);
    text.code().append(shader::embedded("rank/single.glsl", {{"alone", alone(network)}}));
    return text.source();
  });
}

tuner::Variant piled_networks(const Job& job, int outputs) {
  // Beyond this, no GPU has the registers.
  constexpr int most_taps = 130;
  const Spec& spec = *job.spec;
  const Size block{columns, piles * outputs};
  const auto tile = static_cast<double>(spec.around.source_size(block).volume());
  const int channels = spec.input.channels;
  if (spec.count() > most_taps) fail<Unsupported>("it takes footprints of up to {} pixels", most_taps);
  if ((tile + 1.0 * channels * columns * block.height + 1) *
          static_cast<double>(size_of(arithmetic_of(spec))) >
      job.caps().info.limits.shared_memory_bytes)
    fail<Unsupported>("the tile is beyond the device's shared memory");
  const Written pile = written(spec, outputs);
  const Written single = spec.may_have_gaps() ? written(spec, 1) : Written();
  const double loads = channels * tile / static_cast<double>(block.area());
  // Compilers start so many of the loads early, and all of those that look for gaps.
  constexpr double early = 0.2;
  // A comparison takes a GPU as long as two multiply-adds.
  const gl::Work work{.tile = block,
                      .invocations = columns * piles,
                      .multiply_adds = 2 * channels * pile.comparisons / outputs,
                      .loads = loads,
                      .shared_moves = (loads + channels * (2 + pile.loads / outputs)) / 4,
                      .registers = std::max(pile.slots + early * pile.loads, single.slots + single.loads),
                      .code_length = pile.comparisons + pile.loads + single.comparisons + 6 * single.loads};
  return variant_for(job, Storage::buffer, work, [spec = job.spec, pile, single, outputs] {
    shader::Code code = shader::preamble(shader::Stage::compute, arithmetic_of(*spec));
    shader::ImageAccess access(code, arithmetic_of(*spec));
    code.append(neighbourhood::planes_prologue(Storage::buffer));
    access.writable({"result_image", 0, Storage::buffer, spec->input.with(spec->output)});
    declare_keys(code, access, Storage::buffer, *spec);
    code.define("COLUMNS", columns);
    code.define("PILES", piles);
    code.define("OUTPUTS", outputs);
    code.append(shader::embedded("rank/piles.comp", {{"alone", alone(single)}, {"network", pile.text}}));
    return shader::Source{shader::Stage::compute, code.text()};
  });
}

}  // namespace glconv::rank
