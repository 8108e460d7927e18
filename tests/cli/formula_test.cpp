#include <doctest/doctest.h>

#include <array>
#include <nlohmann/json.hpp>

#include "cli/formula.hpp"
#include "cli/shell.hpp"
#include "glconv/pipeline.hpp"
#include "support/compare.hpp"

namespace glconv::test {
namespace {

const Image row({{10, 20, 90, 40}}, PixelType::u8);
const Image other({{1, 2, 3, 4}}, PixelType::u8);

struct Formulas : Shell {
  const std::string filter = "glconv filter in.npy out.npy ";

  Formulas() {
    save("in.npy", row);
    save("other.npy", other);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Formulas, "a formula is a step among the others") {
  CHECK(filtered(row, "-k '[2]' -e 'in + x' -k '[0 0 1]'") == "f32 [20 20 41 182]");
  CHECK(filtered(row, "-e '255 - in'") == "u8 [245 235 165 215]");
  CHECK(filtered(row, "-e 'g = parameter(1); g * in' --set g=2 --scale 2 --offset 1") ==
        "f32 [41 81 361 161]");
  CHECK(filtered(row, "-e 'resize(in, size=2x1, method=area)'") == "u8 [15 65]");
}

TEST_CASE_FIXTURE(Formulas, "the examples give through the command what they give in the library") {
  const std::array images = {noise_image({40, 30}, {PixelType::u8, 3}), Image({40, 30}, {PixelType::u8, 3})};
  save("in.npy", images[0]);
  save("other.npy", images[1]);
  for (const std::string name : {"gradient", "harris", "local_contrast", "bloom", "gabor_energy", "ssim"}) {
    CAPTURE(name);
    const std::string file = GLCONV_EXAMPLES "/formulas/" + name + ".txt";
    succeed(filter + "--device cpu --verify --pipeline '" + file +
            (name == "ssim" ? "' --input other=other.npy" : "'"));
    Pipeline pipeline = Pipeline::parse(cli::read_formula_text(file), Device("cpu"));
    const std::vector<Source> inputs(images.begin(), images.begin() + std::ssize(pipeline.inputs()));
    CHECK(same_bytes(load("out.npy"), pipeline.run(inputs).front()));
  }
}

TEST_CASE_FIXTURE(Formulas, "a formula's files lie beside it, and its faults have a place") {
  succeed("mkdir kit");
  save("kit/flat.npy", other);
  save_text("kit/k.txt", "2\n");
  save_text("k.txt", "100\n");
  save_text("kit/f.txt", "# Both are in kit\nconvolve(in, \"k.txt\") + image(\"flat.npy\")\n");
  CHECK(filtered(row, "--pipeline kit/f.txt") == "f32 [21 42 183 84]");
  check_refusal("glconv filter in.npy kit/flat.npy --pipeline kit/f.txt", 2, "which the steps read");
  save_text("bad.txt", "a = in\na + gausian(a)\n");
  check_refusal(filter + "--pipeline bad.txt", 2, "bad.txt:2:5: ");
  check_refusal(filter + "--pipeline none.txt", 1, "cannot read the formula none.txt");
  check_refusal(filter + "-e 'g = parameter(1, low=0); g * in' --set h=2", 2, "no parameter 'h'; it has g");
  check_refusal(filter + "-e 'g = parameter(1, low=0); g * in' --set g=-2", 2, "-2");
  check_refusal(filter + "-e 'g = parameter(1); g * in' --set g=2 -e 'g = parameter(1); g + in'", 2,
                "share the parameter 'g'");
}

TEST_CASE_FIXTURE(Formulas,
                  "an option holds for all steps or for one, and is refused where it would not reach") {
  CHECK(filtered(row, "-k '[0 0 1]' -k '[0 0 1]' --border zero") == "u8 [0 0 10 20]");
  CHECK(filtered(row, "-k '[0 0 1]' --set border=wrap -k '[0 0 1]' --border zero") == "u8 [0 40 10 20]");
  CHECK(filtered(row, "--separable '[1]' '[4]' --set normalize=true --set offset=1 --scale 2") ==
        "f32 [22 42 182 82]");
  check_refusal(filter + "-k sobel --set level=3", 2, "no option 'level'; it has border, shape");
  check_refusal(filter + "-k box -e in --normalize", 2, "--normalize does not reach");
  check_refusal(filter + "-e 'b = input(); in + b' --input b=other.npy --linear", 2,
                "--linear does not reach");
}

TEST_CASE_FIXTURE(Formulas, "a further input follows a batch by name, and is never replaced") {
  const std::string sum = " -e 'b = input(); in + b' ";
  CHECK(filtered(row, sum + "--input b=other.npy") == "f32 [11 22 93 44]");
  succeed("cat other.npy | glconv filter in.npy piped.npy --input b=-" + sum);
  CHECK(show("piped.npy") == "f32 [11 22 93 44]");
  succeed("mkdir darks; cp other.npy darks/in.npy; cp other.npy in-dark.npy");
  check_refusal("glconv filter in.npy other.npy --out-dir out --input b=darks" + sum, 1,
                "no file darks/other.npy");
  CHECK_FALSE(exists("out"));
  succeed("cp in.npy darks/other.npy; glconv filter in.npy other.npy --out-dir out --input b=darks" + sum);
  CHECK(show("out/other.npy") == "f32 [11 22 93 44]");
  succeed("glconv filter in.npy --out-dir named --input 'b={}-dark.npy'" + sum);
  CHECK(show("named/in.npy") == "f32 [11 22 93 44]");
  check_refusal("glconv filter in.npy other.npy --out-dir darks --input b=darks" + sum, 2, "would replace");
  check_refusal("glconv filter in.npy other.npy --in-place --input b=other.npy" + sum, 2, "would replace");
  check_refusal("glconv filter - out.npy --input b=-" + sum, 2, "read twice");
  check_refusal(filter + sum, 2, "add --input b=FILE");
  check_refusal(filter + sum + "--input b=other.npy --input c=other.npy", 2, "c = input()");
  CHECK(show("other.npy") == "u8 [1 2 3 4]");
}

TEST_CASE_FIXTURE(Formulas, "each of several outputs goes to a file of its own") {
  const std::string both = " -e 'o = input(); a = in + o; b = 255 - in; a, b' --input o=other.npy ";
  succeed("glconv filter in.npy --output a=a.npy --output 'b={}-b.npy'" + both);
  CHECK(show("a.npy") == "f32 [11 22 93 44]");
  CHECK(show("in-b.npy") == "u8 [245 235 165 215]");
  check_refusal(filter + both, 2, "--output a=FILE");
  check_refusal("glconv filter in.npy --output c=c.npy" + both, 2, "no output 'c'");
  check_refusal("glconv filter in.npy --output a=c.npy --output b=c.npy" + both, 2, "both be written");
  check_refusal("glconv filter in.npy --output a=in.npy" + both, 2, "would replace the input");
}

TEST_CASE_FIXTURE(Formulas, "measure prints statistics") {
  CHECK(succeed("glconv measure in.npy -e 'mean(in)'").out == "40\n");
  CHECK(succeed("glconv measure in.npy -e 'mean(in)' --scale 2").out == "80\n");
  CHECK(succeed("glconv measure in.npy other.npy -e 'min(in), mean(in)'").out ==
        "in.npy: 10 40\nother.npy: 1 2.5\n");
  const auto report = nlohmann::json::parse(succeed("glconv measure in.npy -e 'sum(in)' --json").out);
  CHECK(report["files"][0]["pictures"][0]["outputs"][0]["values"][0] == 160);
  check_refusal("glconv measure in.npy -k sobel", 2, "not a statistic");
}

TEST_CASE_FIXTURE(Formulas, "the printed formula does what the steps do") {
  const std::string steps =
      " -k '[1 2 4]' --set border=wrap -e 'g = parameter(1); g * in' --set g=3 --offset 1";
  succeed("glconv formula" + steps + " > f.txt");
  CHECK(filtered(row, "--pipeline f.txt") == filtered(row, steps));
}

TEST_CASE_FIXTURE(Formulas, "functions lists the table") {
  CHECK(nlohmann::json::parse(succeed("glconv functions --json").out)["functions"].size() ==
        functions().size());
  CHECK(succeed("glconv functions").prints("\nhypot "));
  CHECK(succeed("glconv functions resize").prints("method=linear"));
  check_refusal("glconv functions resiz", 2, "did you mean 'resize'");
}

TEST_CASE_FIXTURE(Formulas, "a shader takes images by name") {
  save_text("s.glsl", "vec4 pixel(ivec2 at) { return source(at) + dark(at) * flat_field(at); }\n");
  CHECK(filtered(row, "--shader s.glsl --image dark=other.npy --image flat_field=in.npy") ==
        "f32 [20 60 360 200]");
}

}  // namespace glconv::test
