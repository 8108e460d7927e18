#pragma once

#include <cstddef>
#include <string>

namespace glconv {

std::string processor_name();
/// It tells apart machines that share a home folder.
std::string host_name();

/// Faulting a large image in 4 KiB at a time takes longer than filtering it.
void prefer_huge_pages(std::byte* memory, std::size_t bytes);

}  // namespace glconv
