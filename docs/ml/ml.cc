// A front end for a small part of OCaml, which docs/tutorial.md describes. It prints .rir.
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include "reclaim/docs/ml/inference.h"
#include "reclaim/docs/ml/syntax.h"
#include "reclaim/docs/ml/translation.h"

int main(int argc, char** argv) {
  std::ifstream file(argv[argc - 1]);
  if (argc != 2 || !file) {
    std::cerr << "Usage: ml FILE\n";
    return 1;
  }
  try {
    const std::vector<reclaim::MlNode> program =
        reclaim::ParseMl(std::string(std::istreambuf_iterator<char>(file), {}));
    reclaim::CheckMlTypes(program);
    std::cout << reclaim::TranslateMl(program, argv[1]);
    return 0;
  } catch (const reclaim::MlError& error) {
    std::cerr << argv[1] << ":" << error.line << ":" << error.column << ": error: " << error.message
              << "\n";
    return 1;
  }
}
