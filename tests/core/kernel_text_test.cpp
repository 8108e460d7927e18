#include <doctest/doctest.h>

#include <string>
#include <utility>

#include "core/random.hpp"
#include "glconv/error.hpp"
#include "glconv/kernels.hpp"

namespace glconv {
namespace {

void check_all_read_as(const std::string& expected, std::initializer_list<std::string> texts) {
  for (const std::string& text : texts) {
    INFO(text);
    std::string result;
    CHECK_NOTHROW(result = format_kernel(parse_kernel_text(text)));
    CHECK(result == expected);
  }
}

}  // namespace

TEST_CASE("kernel text reads the same however a program saved it") {
  check_all_read_as(
      "1 2 1\n2 -4 3\n",
      {
          "1 2 1\n2 -4 3",
          "\uFEFF1,2,1\r\n2,-4,3\r\n",
          "1;2;1\r2;-4;3\r",
          "sep=;\n1;2;1;\n2;-4;3;\n",
          "1\t2\t1\n\n2\t\u22124\t3\n\n",
          "1, 2, 1;\n2, -4, 3;\n",
          "1 2 1; 2 -4 3",
          "```csv\n1,2,1\n2,-4,3\n```\n",
          "Edges 2 x 3\n1 2 1\n2 -4 3",
          "1|2|1\n2|-4|3\n",
          "\"1\",\"2\",\"1\"\n\"2\",\"-4\",\"3\"\n",
          "   1.000e+00   2.000e+00   1.000e+00\n   2.000e+00  -4.000e+00   3.000e+00\n",
          "# Created by Octave\n# name: k\n# type: matrix\n# rows: 2\n# columns: 3\n 1 2 1\n 2 -4 3\n\n\n",
          "% mine\n1 2 1 % top\n2 -4 3 // bottom\n",
          "Edge kernel [2x3], version 2\n1,2,1\n2,-4,3\n",
          "My kernel,,,,\n,,,,\n,1,2,1,\n,2,-4,3,\n,,,,\n",
          "left,middle,right\n1,2,1\n2,-4,3\n",
          ",0,1,2\n0,1,2,1\n1,2,-4,3\n",
          "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,2,1\n\"2\",2,-4,3\n",
          "h =\n\n   1.0e+03 *\n\n  0.001 0.002 0.001\n  0.002 -0.004 0.003\n",
          "[1 2 1; 2 -4 +3]",
          "k = [1, 2, ...\n 1\n 2, -4, 3];",
          "[[ 1.  2.\n   1.]\n [ 2. -4.  3.]]",
          "k = np.array([[1, 2, 1],\n [2, -4, 3]], dtype=np.float32)",
          "float k[2][3] = {\n {1, 2, 1},\n {2, -4, 3},\n};",
          "[1 2; 2 -4; 1 3]'",
          "-[-1 -2 -1; -2 4 -3]",
      });
}

TEST_CASE("fractions, factors and unambiguous decimal commas") {
  check_all_read_as("0.25 0.5\n-1.5 1\n", {
                                              "1/4 1/2\n-3/2 1",
                                              "25%,50%\n-150%,100%",
                                              "0,25;0,5\n-1,5;1\n",
                                              "0,25\t0,5\n-1,5\t1\n",
                                              "2,5E-01 0,5\n-1,5 1\n",
                                              "\"0,25\",\"0,5\"\n\"-1,5\",1\n",
                                              "[1 2; -6 4] / 4",
                                              "(1/4) * [1 2; -6 4]",
                                              "np.array([[1, 2], [-6, 4]]) * 0.25",
                                          });
  check_all_read_as("0.25 1 0.25\n", {"0,25;1;0,25", "0,25\t1\t0,25", ".25,1,.25"});
  check_all_read_as("1 0\n0 -1\n", {"1,0\n0,-1", "1, 0\n0, -1"});
  check_all_read_as("0 25\n0 5\n", {"[0,25;0,5]"});
  check_all_read_as("1\n2\n", {"1\n2", "[1;2]", "weights\n1\n2\n"});
}

TEST_CASE("a 2x2 table of integers is not taken for decimals") {
  check_all_read_as("1 1\n1 1\n", {"1,1\n1,1\n"});
  check_all_read_as("0 1\n-1 0\n", {"0,1\r\n-1,0\r\n"});
}

TEST_CASE("ambiguous or damaged kernel text is refused with its cause") {
  const std::pair<std::string, const char*> wrong[] = {
      {"0,25;0,5;0,25", "a row of 3 values with decimal commas or a matrix of 3 rows and 2 columns"},
      {"0,25\n0,5\n0,25", "decimal comma or two values"},
      {"0,5\n0,5", "decimal comma or two values"},
      {"1,5\n-0,5", "decimal comma or two values"},
      {"1;2;1", "one row or one column"},
      {"1,000\t2,000\n", "decimals or thousands"},
      {"0,1,2\n1,2,1\n2,4,2\n1,2,1\n", "column numbers or weights"},
      {"# top\n1 2 1\n\n2 4\n1 2 1\n", "line 4: row 2 has 2 values"},
      {"1,,1\n2,4,2\n", "line 1: a cell is empty"},
      {"1\t\t\n\t1\t\n\t\t1\n", "line 2: a cell is empty"},
      {"[1,,2]", "a cell is empty"},
      {"about 1,2,1\n2,4,2\n", "line 1: 'about 1'"},
      {"0,25;2\n1.250,5;4\n", "'1.250,5' has a thousands separator"},
      {"0.25,2\n\"1,250.5\",4\n", "'1,250.5' has a thousands separator"},
      {"l 2 1\n2 4 2\n", "line 1: 'l'"},
      {"1 2 1\n2 NaN 2\n", "line 2: 'NaN' is not a finite number"},
      {"1 1/0", "'1/0' is not a finite number"},
      {"#DIV/0!,1,1\n1,1,1\n", "'#DIV/0!'"},
      {"[[1 2 ... 4]\n [1 2 ... 4]]", "'...'"},
      {"[[[[1 2]]]]", "2-D"},
      {"[1 2 1]' * [1 2 1]", "line 1"},
      {"[1 2 1] + 1", "after the matrix"},
      {"exp([1 2 1])", "before the matrix"},
      {"# name: a\n# type: diagonal matrix\n1\n1\n", "save -ascii"},
      {"# name: a\n1 2\n# name: b\n3 4\n", "second variable"},
      {std::string("\xFF\xFE"
                   "1\0",
                   4),
       "UTF-16"},
      {"# nothing\n", "no weights"},
  };
  for (const auto& item : wrong) {
    INFO(item.first);
    CHECK_THROWS_WITH_AS(parse_kernel_text(item.first), doctest::Contains(item.second), Error);
  }
}

TEST_CASE("a formatted kernel reads back exactly") {
  for (const Size size : {Size{1, 1}, Size{5, 1}, Size{1, 5}, Size{4, 7}}) {
    const Kernel kernel = kernels::random(size, 3);
    CHECK(parse_kernel_text(format_kernel(kernel)) == kernel);
  }
  CHECK(format_kernel(kernels::sobel()) == "1 2 1\n0 0 0\n-1 -2 -1\n");
}

TEST_CASE("any text gives a kernel or a one-line error") {
  constexpr std::string_view alphabet = "0112,,;;..  \t\n\n[]{}()\"'|=*/-e%#x";
  Random random(1);
  int bad_messages = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text(random.integer(0, 12), ' ');
    for (char& c : text) c = alphabet[random.integer(0, alphabet.size() - 1)];
    try {
      parse_kernel_text(text);
    } catch (const Error& error) {
      if (std::string_view(error.what()).find('\n') != std::string_view::npos) ++bad_messages;
    }
  }
  CHECK(bad_messages == 0);
}

}  // namespace glconv
