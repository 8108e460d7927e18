#include "cli/formula.hpp"

#include <array>
#include <cerrno>
#include <fstream>

#include "cli/output.hpp"
#include "glconv/io.hpp"
#include "glconv/kernel_files.hpp"
#include "glconv/kernels.hpp"

namespace glconv::cli {
namespace {

namespace fs = std::filesystem;

Formula parse(const std::string& text, const std::string& source, const fs::path& folder,
              const Formula::LiveKernels& live = {}) {
  std::vector<fs::path> files;
  const auto located = [&](const std::string& name) { return files.emplace_back(folder / name); };
  const auto kernel = [&](const std::string& given, KernelUse use) -> Argument {
    if (live.contains(given)) return live.at(given);
    const std::string name = given.substr(0, given.rfind(":pixel"));
    std::error_code missing;
    const bool names_file =
        fs::exists(folder / name, missing) || (fs::path(name).has_extension() && name.find(':') == name.npos);
    // A mistyped generator gets the generators' message.
    if (!names_file) return parse_kernel(given);
    return load_kernel_argument(located(name).string() + given.substr(name.size()), use);
  };
  const FormulaFiles readers{
      .shader = [&](const std::string& name) { return UserShader::load(located(name)); },
      .image = [&](const std::string& name) { return read_image(located(name)); }};
  Step step = parse_formula(text, source, readers, kernel);
  return {text, std::move(step), std::move(files)};
}

}  // namespace

Formula Formula::from_text(const std::string& text, const LiveKernels& live) {
  return parse(text, "formula", {}, live);
}

Formula Formula::from_file(const fs::path& file) {
  Formula formula = parse(read_formula_text(file), file.string(), file.parent_path());
  formula.files.push_back(file);
  return formula;
}

std::string read_formula_text(const fs::path& file) {
  // Beyond the parser's own limit, so that it is the one to refuse a long text.
  constexpr std::size_t most_bytes = std::size_t{65} << 20;
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  for (std::array<char, 4096> block{}; stream && text.size() < most_bytes;)
    text.append(block.data(), stream.read(block.data(), block.size()).gcount());
  if (stream.fail() && !stream.eof()) {
    throw Error(
        fmt::format("cannot read the formula {}: {}", file.string(), std::generic_category().message(errno)));
  }
  return text;
}

}  // namespace glconv::cli
