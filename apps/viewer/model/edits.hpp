#pragma once

#include <filesystem>

#include "viewer/model/outline.hpp"

// Changes to a formula's statements. Each returns the new text. A step is a statement that gives an image.
namespace glconv::viewer {

/// Their places among the statements.
std::vector<std::size_t> steps_of(const Outline& outline);
/// The first image that a statement reads by name.
std::string input_of(const Outline& outline, std::size_t statement);

/// `second` gets the result of `first` as its `in`. `first` may be empty.
std::string chained(const std::string& first, const std::string& second);
/// What read the step reads its input instead.
std::string without_step(const Outline& outline, std::size_t statement);
/// Nothing unless the next step alone reads this one, and stands right after it.
std::optional<std::string> swapped_with_next(const Outline& outline, std::size_t statement);

/// A formula whose one result is the image of this name, or else the first output.
std::string showing(const Outline& outline, std::string_view name);
/// With the decoding and encoding of sRGB written out.
std::string in_linear_light(const std::string& formula, std::optional<double> white);

/// All of its texts that may be files.
std::vector<std::string> file_names_in(const Outline& outline);
/// For a formula whose files are named from one folder, and are to be named from another. An empty path is
/// the current folder. Without `to`, the names become absolute.
std::string rebased(const std::string& formula, const std::filesystem::path& from,
                    const std::optional<std::filesystem::path>& to);

/// A number of a formula, with any unit, after it was dragged so many pixels.
std::string dragged_number(const std::string& number, double pixels);

}  // namespace glconv::viewer
