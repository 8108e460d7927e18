#include "io/tiff/directory.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace glconv::io::tiff {
namespace {

using namespace std::string_view_literals;

constexpr auto little = std::endian::little;

/// 0 for a type that is unknown.
std::size_t value_bytes(Type type) {
  constexpr std::array<std::uint8_t, 19> sizes = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
  const auto index = static_cast<std::size_t>(type);
  return index < sizes.size() ? sizes.at(index) : 0;
}

void reorder(Entry& entry, std::endian order) {
  constexpr Type signed_fraction{10};
  const bool pairs = entry.type == Type::fraction || entry.type == signed_fraction;
  const auto word = static_cast<std::ptrdiff_t>(pairs ? 4 : value_bytes(entry.type));
  // Photoshop stores these bytes as if they were numbers.
  constexpr int iptc_tag = 33723;
  if (order == little || word < 2 || entry.tag == iptc_tag) return;
  for (auto at = entry.values.begin(); entry.values.end() - at >= word; at += word)
    std::reverse(at, at + word);
}

Directory read_tags(Input& input, Layout layout, std::uint64_t offset, FunctionRef<bool(int)> wanted,
                    bool skip_broken) {
  const std::size_t word = layout.offset_bytes();
  const std::size_t count_bytes = layout.wide ? 8 : 2;
  const std::uint64_t count = to_unsigned(input.read(offset, count_bytes), layout.order);
  if (count > UINT16_MAX) fail("bad TIFF data: a directory claims {} tags", count);
  const std::string table = input.read(offset + count_bytes, count * (4 + 2 * word) + word);
  std::string_view rest = table;
  const auto next_number = [&](std::size_t bytes) { return to_unsigned(take(rest, bytes), layout.order); };
  const auto position = [&] { return offset + count_bytes + table.size() - rest.size(); };

  Directory directory;
  // Many tags could each claim the whole file.
  std::uint64_t room = 2 * input.size();
  while (rest.size() > word) {
    Entry entry{static_cast<int>(next_number(2)), static_cast<Type>(next_number(2)), {}};
    const std::uint64_t bytes = std::min(next_number(word), UINT64_MAX / 8) * value_bytes(entry.type);
    entry.offset = position();
    const std::string_view field = take(rest, word);
    if (bytes == 0 || !wanted(entry.tag)) continue;
    if (bytes > word) entry.offset = to_unsigned(field, layout.order);
    if (skip_broken && input.available(entry.offset, bytes) < bytes) continue;
    if (bytes > room) fail_truncated();
    room -= bytes;
    entry.values = bytes > word ? input.read(entry.offset, bytes) : std::string(field.substr(0, bytes));
    reorder(entry, layout.order);
    directory.entries.push_back(std::move(entry));
  }
  directory.next_offset = position();
  directory.next = next_number(word);
  return directory;
}

}  // namespace

Entry Entry::numbers(int tag, Type type, const std::vector<std::uint64_t>& numbers) {
  Entry entry{tag, type, {}};
  for (const std::uint64_t number : numbers) entry.values += to_bytes(number, value_bytes(type), little);
  return entry;
}

Entry Entry::text(int tag, std::string_view text) { return {tag, Type::text, std::string(text) + '\0'}; }

// By continued fractions, which find again the fraction that the value was read from.
Entry Entry::fraction(int tag, double value) {
  std::array<double, 2> best = {1, 0};
  std::array<double, 2> before = {0, 1};
  for (double rest = std::min<double>(value, UINT32_MAX); best[0] / best[1] != value;) {
    const double whole = std::floor(rest);
    const std::array next = {whole * best[0] + before[0], whole * best[1] + before[1]};
    if (!(next[0] <= UINT32_MAX && next[1] <= UINT32_MAX)) break;
    before = std::exchange(best, next);
    rest = 1 / (rest - whole);
  }
  Entry entry =
      numbers(tag, Type::u32, {static_cast<std::uint64_t>(best[0]), static_cast<std::uint64_t>(best[1])});
  entry.type = Type::fraction;
  return entry;
}

Entry Entry::doubles(int tag, const std::vector<double>& values) {
  Entry entry{tag, Type::f64, {}};
  for (const double value : values) entry.values += to_bytes(std::bit_cast<std::uint64_t>(value), 8, little);
  return entry;
}

std::size_t Entry::count() const { return values.size() / std::max<std::size_t>(value_bytes(type), 1); }

std::uint64_t Entry::number(std::size_t index) const {
  const std::size_t bytes = value_bytes(type);
  return index < count() ? to_unsigned(std::string_view(values).substr(index * bytes, bytes), little) : 0;
}

std::vector<double> Entry::doubles() const {
  std::vector<double> all(type == Type::f64 ? count() : 0);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = std::bit_cast<double>(number(i));
  return all;
}

std::string_view Entry::text() const {
  return std::string_view(values).substr(0, values.find_last_not_of('\0') + 1);
}

std::string Entry::in_order(std::endian order) const {
  Entry stored = *this;
  reorder(stored, order);
  return stored.values;
}

double Entry::real() const {
  const std::uint64_t both = number();
  return type != Type::fraction || both >> 32 == 0 ? 0
                                                   : static_cast<double>(both & UINT32_MAX) / (both >> 32);
}

const Entry* Directory::find(int tag) const {
  const auto found = std::ranges::find(entries, tag, &Entry::tag);
  return found == entries.end() ? nullptr : &*found;
}

std::uint64_t Directory::number(int tag, std::uint64_t otherwise) const {
  const Entry* entry = find(tag);
  return entry == nullptr ? otherwise : entry->number();
}

bool is_tiff(std::string_view head) {
  head = head.substr(0, 4);
  return head == "II*\0"sv || head == "MM\0*"sv || head == "II+\0"sv || head == "MM\0+"sv;
}

Header read_header(Input& input) {
  const std::string magic = input.read(0, 4);
  if (!is_tiff(magic)) fail("it does not begin as TIFF does");
  const Layout layout{magic[0] == 'M' ? std::endian::big : little, magic.find('+') != std::string::npos};
  return {layout, to_unsigned(input.read(layout.offset_bytes(), layout.offset_bytes()), layout.order)};
}

Directory read_directory(Input& input, Layout layout, std::uint64_t offset, FunctionRef<bool(int)> wanted) {
  return read_tags(input, layout, offset, wanted, false);
}

Directory read_sound_tags(Input& input, Layout layout, std::uint64_t offset) {
  return read_tags(
      input, layout, offset, [](int) { return true; }, true);
}

std::string encode_header(const Header& header) {
  const auto [order, wide] = header.layout;
  return (order == little ? "II" : "MM") + to_bytes(wide ? '+' : '*', 2, order) +
         (wide ? to_bytes(8, 2, order) + to_bytes(0, 2, order) : "") +
         to_bytes(header.first_directory, header.layout.offset_bytes(), order);
}

std::string encode_directory(std::vector<Entry> entries, Layout layout, std::uint64_t offset, bool chained) {
  // Tags must ascend. Of two alike, the earlier counts, except that tifffile stores two descriptions.
  constexpr int description_tag = 270;
  std::ranges::stable_sort(entries, {}, &Entry::tag);
  const auto alike = [](const Entry& a, const Entry& b) {
    return a.tag == b.tag && a.tag != description_tag;
  };
  entries.erase(std::unique(entries.begin(), entries.end(), alike), entries.end());
  const std::size_t word = layout.offset_bytes();
  std::string table = to_bytes(entries.size(), layout.wide ? 8 : 2, layout.order);
  const std::uint64_t values_offset = offset + table.size() + entries.size() * (4 + 2 * word) + word;
  std::string values;
  for (Entry& entry : entries) {
    reorder(entry, layout.order);
    table += to_bytes(entry.tag, 2, layout.order) + to_bytes(static_cast<int>(entry.type), 2, layout.order) +
             to_bytes(entry.count(), word, layout.order);
    if (entry.values.size() <= word) {
      table += entry.values + std::string(word - entry.values.size(), '\0');
    } else {
      table += to_bytes(values_offset + values.size(), word, layout.order);
      values += entry.values + std::string(entry.values.size() % 2, '\0');
    }
  }
  return table + to_bytes(chained ? values_offset + values.size() : 0, word, layout.order) + values;
}

}  // namespace glconv::io::tiff
