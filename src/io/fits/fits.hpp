#pragma once

#include "io/codec.hpp"
#include "io/fits/header.hpp"

// Each plane of each image in a FITS file is a page. It has these items, the last three only if it is an
// image's first.
namespace glconv::io::fits {

/// Its header, without the cards that say how the values are stored.
constexpr std::string_view cards_item = "cards";
/// Marks a plane that is still in its cube.
constexpr std::string_view axes_item = "axes";
/// The whole unit as it was stored, if it is one that filters pass by.
constexpr std::string_view stored_item = "stored";
/// Tables and empty headers as they were stored, one an item. Only the file's last image has any after it.
constexpr std::string_view before_item = "before";
constexpr std::string_view after_item = "after";

std::unique_ptr<Decoder> open(Input& input);
/// Refuses the unit at the start of these bytes if it is a compressed image that is visibly damaged.
void check_tiles(std::string_view unit);

/// What the conventions of observatories and of Astropy make of an image with these third and further axes.
/// `primary` has the cards that hold for the whole file.
Meaning meaning_of(const Header& header, const Header& primary, std::span<const std::int64_t> lengths);
bool is_distortion_table(const Header& header);
/// Whether the world coordinates of an image depend on this other unit.
bool refers_to(const Header& image, const Header& unit);

/// For one plane out of a cube.
void describe_plane(Header& header, std::span<const Axis> axes);
/// Makes positions and statistics true of the page.
void update(Header& header, const Page& page, Notes& notes);
/// For a distortion table of an image that grew by this much.
void move_distortion_table(Header& header, const Placement& placement);

}  // namespace glconv::io::fits
