// Loads three people into a running server, and prints how far each is from the first.
#include <hopwave/client.h>

#include <iostream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  using namespace hopwave::client;
  try {
    const Client client(argc > 1 ? argv[1] : "127.0.0.1:50051");
    const std::vector<std::string> from = {"ada", "bob"}, to = {"bob", "eve"};
    client.LoadEdges("people", {from, to});

    const BfsResult result =
        client.Bfs("people", {.sources = {"ada"}, .output = BfsOutput::kDistances});
    for (size_t i = 0; i < result.distances.size(); ++i) {
      std::cout << result.vertices.strings[i] << ' ' << result.distances[i] << '\n';
    }
    return 0;
  } catch (const hopwave::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
