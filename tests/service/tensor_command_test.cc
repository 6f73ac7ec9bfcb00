// `hopwave scatter-add` and `hopwave aggregate`, and the .npy files that they read and write.
#include <csignal>
#include <nlohmann/json.hpp>

#include "tests/service/fixtures.h"

namespace hopwave::testing {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

template <typename T>
std::string Bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string Reversed(const std::string& bytes) { return {bytes.rbegin(), bytes.rend()}; }

// What numpy.save puts before the data, for a dictionary that is not too long.
std::string Header(std::string dictionary, char version = 1) {
  std::string start = std::string("\x93NUMPY") + version + std::string(version == 1 ? 3 : 5, '\0');
  dictionary.resize(127 - start.size(), ' ');
  start[8] = static_cast<char>(dictionary.size() + 1);
  return start + dictionary + '\n';
}

std::string Npy(const std::string& descr, const std::string& shape, const std::string& data) {
  return Header("{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }") +
         data;
}

std::string Column(const Floats& values) {
  return Npy("<f4", "(" + std::to_string(values.size()) + ", 1)", Bytes(values));
}

class TensorCommand : public OnEachBackEnd {
 protected:
  Outcome Run(const Strings& arguments) {
    return Hopwave(arguments + Strings{"--output", out_}, remote_);
  }

  std::string Written(const Strings& arguments) {
    Answer(arguments + Strings{"--output", out_}, remote_);
    return ReadFile(out_);
  }

  Strings ScatterAdd(const std::string& src, const std::string& index) {
    return {"scatter-add", folder_.Write("src.npy", src), folder_.Write("index.npy", index)};
  }

  const Surroundings remote_{.environment = {"HOPWAVE_SERVER=" + server_.address()}};
  const std::string out_ = folder_.Write("out.npy", "an older result");
  const std::string rows_ = Bytes(Floats{1, 2, 3, 4, 5, 6});
  const std::string src_ = Npy("<f4", "(3, 2)", rows_);
  const std::string index_ = Npy("<i8", "(3,)", Bytes(Int64s{0, 1, 0}));
  const std::string sums_ = Npy("<f4", "(2, 2)", Bytes(Floats{6, 8, 3, 4}));
  const std::string x_ = folder_.Write("x.npy", Column({1, 2, 4}));
  const std::string mtx_ = folder_.Write(
      "g.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 3\n2 3 5\n1 3 1\n");
};
ON_EACH_BACK_END(TensorCommand);

TEST_P(TensorCommand, BothCommandsRunOnAPrivateServerAndReportTheirTimes) {
  const Strings options = {"--devices", GetParam(), "--output", out_, "--json"};
  const Json answer = Json::parse(Answer(ScatterAdd(src_, index_) + options));
  EXPECT_EQ(ReadFile(out_), sums_);
  EXPECT_EQ(answer["shape"], Json({2, 2}));
  EXPECT_EQ(answer["dtype"], "float32");
  EXPECT_EQ(answer["backend"], client_.DescribeServer().devices.at(0).backend);
  EXPECT_EQ(answer["shards"], client_.DescribeServer().devices.size());
  EXPECT_LE(answer.at("kernel_ms"), answer.at("elapsed_ms"));
  EXPECT_LT(answer.at("elapsed_ms"), answer.at("call_ms"));

  Answer(Strings{"aggregate", mtx_, x_, "--undirected", "--ignore-weights"} + options);
  EXPECT_EQ(ReadFile(out_), Column({6, 5, 3}));
}

TEST_P(TensorCommand, ReadsEveryWayOfSavingAnArray) {
  for (const std::string& src : {
           Header("{'descr': '<f4', 'fortran_order': True, 'shape': (3, 2), }", 2) +
               Bytes(Floats{1, 3, 5, 2, 4, 6}),
           Header(R"({"shape":(3L,2L,),"fortran_order":False,"descr":"f4"})", 3) + rows_,
           Npy(">f4", "(3, 2)", Reversed(Bytes(Floats{6, 5, 4, 3, 2, 1}))),
       }) {
    EXPECT_EQ(Written(ScatterAdd(src, index_)), sums_) << src;
  }
  EXPECT_EQ(Written(ScatterAdd(src_, Npy("|u1", "(3,)", {0, 1, 0}))), sums_);
  EXPECT_EQ(Written(ScatterAdd(src_, Npy(">i2", "(3,)", {0, 0, 0, 1, 0, 0}))), sums_);
  EXPECT_EQ(Written(ScatterAdd(Npy("<f2", "(0, 3)", ""), Npy("<u4", "(0,)", "")) +
                    Strings{"--dim-size", "2"}),
            Npy("<f2", "(2, 3)", std::string(12, '\0')));
}

TEST_P(TensorCommand, ABadFileIsNamedWithItsFaultAndTheOutputIsUntouched) {
  const std::vector<std::pair<std::string, std::string>> bad_values = {
      {"", "empty"},
      {"1 2\n3 4\n", "numpy.loadtxt"},
      {"PK\x03\x04", ".npz"},
      {src_.substr(0, 40), "cut off inside its header"},
      {src_.substr(0, src_.size() - 1), "takes 24 bytes of data, and it has 23"},
      {src_ + src_, "goes on after its array"},
      {Header("{}", 4), "version 4.0"},
      {Header("{'descr': '<f4', 'shape': (3, 2)}") + rows_, "lacks"},
      {Header("{'descr': [('x', '<f4')], 'fortran_order': False, 'shape': (6,)}"), "structured"},
      {Npy("|O", "(3,)", "\x80"), "pickled"},
      {Npy("<c8", "(3,)", rows_), "complex"},
      {Npy("|u1", "(3, 8)", rows_), "holds uint8"},
      {Npy("<f4", "(-3, 2)", rows_), "size of an axis"},
      {Npy("<f4", "(1000000000000000, 2)", rows_), "cut off"},
      {Npy("<f4", "(0, 4294967296, 4294967296)", ""), "no array can have"},
  };
  for (const auto& [src, cause] : bad_values) {
    EXPECT_THAT(Run(ScatterAdd(src, index_)), AllOf(FailsWith(1, "src.npy"), FailsWith(1, cause)));
  }
  const std::string minus_ones(24, '\xff');
  EXPECT_THAT(Run(ScatterAdd(src_, src_)), FailsWith(1, "index.npy\": the array holds float32"));
  EXPECT_THAT(Run(ScatterAdd(src_, Npy("<u8", "(3,)", minus_ones))), FailsWith(1, "no int64"));
  EXPECT_THAT(Run(ScatterAdd(src_, Npy("|i1", "(3,)", {0, -7, 0}))), FailsWith(1, "-7"));
  EXPECT_THAT(Run(ScatterAdd(Npy("<f4", "()", "four"), index_)), FailsWith(1, "src"));
  EXPECT_EQ(ReadFile(out_), "an older result");
}

TEST_P(TensorCommand, APipeIsReadAndCheckedLikeAFile) {
  const auto pipe = [&](const std::string& src) {
    Process command("hopwave",
                    {"scatter-add", "/dev/stdin", folder_.Write("i.npy", index_), "--output", out_},
                    remote_);
    command.Feed(src);
    return command.Wait();
  };
  EXPECT_THAT(pipe(src_).out, HasSubstr("Wrote float32 [2, 2]"));
  EXPECT_THAT(pipe(src_ + "\n"), FailsWith(1, "goes on"));
  EXPECT_THAT(pipe(Npy("<f4", "(4, 2)", rows_)), FailsWith(1, "cut off"));
  EXPECT_THAT(pipe(Npy("<f4", "(1000000000000000, 2)", rows_)), FailsWith(1, "of memory"));
}

TEST_P(TensorCommand, AggregatesAFileAndLeavesNothingOnTheServer) {
  EXPECT_THAT(Answer({"load", "g", mtx_, "--fresh"}, remote_), HasSubstr("weighted"));
  const Strings of_x = {"aggregate", "g", x_};
  EXPECT_EQ(Written(of_x), Column({0, 3, 11}));
  EXPECT_EQ(Written(of_x + Strings{"--reduce", "max", "--hops", "2"}), Column({0, 0, 15}));
  EXPECT_EQ(Written(of_x + Strings{"--norm", "gcn", "--vertex", "1"}), Column({1}));
  EXPECT_EQ(Written(of_x + Strings{"--vertex", "3", "--vertex", "2", "--ignore-weights"}),
            Column({3, 1}));
  EXPECT_THAT(Run(of_x + Strings{"--vertex", "77"}), FailsWith(1, "77"));
  EXPECT_THAT(Run({"aggregate", "g", folder_.Write("short.npy", Column({1}))}),
              FailsWith(1, "short.npy\" has the shape [1, 1], but the graph has 3 vertices"));
  EXPECT_THAT(client_.DescribeGraph("g").features, IsEmpty());
}

TEST_P(TensorCommand, ShowsAndAggregatesAStoredMatrix) {
  EXPECT_EQ(Json::parse(Answer({"load", "g", mtx_, "--fresh", "--ignore-weights", "--json"},
                               remote_))["weighted"],
            false);
  client_.PutFeatures("g", "ones", client::View(std::vector(3, client::BFloat16{0x3f80})));
  EXPECT_THAT(Answer({"info", "g"}, remote_), ContainsRegex("ones +bfloat16 +\\[3\\]"));
  EXPECT_THAT(Answer({"list"}, remote_), ContainsRegex("\ng .* no +ones +[0-9]+\n"));
  EXPECT_EQ(Json::parse(Answer({"info", "g", "--json"}, remote_))["features"],
            Json::parse(R"([{"name": "ones", "dtype": "bfloat16", "shape": [3]}])"));
  EXPECT_EQ(Written({"aggregate", "g", "ones"}), Npy("<f4", "(3,)", Bytes(Floats{0, 1, 2})));
}

TEST_P(TensorCommand, BadUsageGivesStatusTwo) {
  const Strings of_x = {"aggregate", "g", x_};
  EXPECT_THAT(Hopwave(of_x, remote_), FailsWith(2, "--output"));
  EXPECT_THAT(Hopwave(of_x + Strings{"--output", mtx_}, remote_), FailsWith(2, "end in .npy"));
  EXPECT_THAT(Run({"aggregate", "g", out_}), FailsWith(2, "replace the input"));
  EXPECT_THAT(Run(of_x + Strings{"--hops", "0"}), FailsWith(2, "from 1"));
  EXPECT_THAT(Run(of_x + Strings{"--undirected"}), FailsWith(2, "already loaded"));
  EXPECT_THAT(Run({"scatter-add", x_, x_, "--dim-size", "-1"}), FailsWith(2, "from 0"));
}

TEST(InterruptedAggregate, DropsItsTemporaryMatrix) {
  const Server server("cpu", {"--threads", "1"});
  const Folder folder;
  const Uint32s loops(1'000'000, 0);  // Seconds of work, over 64 hops of 256 columns.
  server.client().LoadEdges("g", {loops, loops});
  const auto stored = [&] { return server.client().DescribeGraph("g").features.size(); };
  Process command(
      "hopwave",
      {"aggregate", "g", folder.Write("x.npy", Npy("<f4", "(1, 256)", Bytes(Floats(256)))),
       "--hops", "64", "--server", server.address(), "--output", folder / "out.npy"});
  ASSERT_TRUE(Eventually([&] { return stored() == 1 || command.Ended(); }));
  command.Signal(SIGINT);
  EXPECT_EQ(command.Wait().status, 128 + SIGINT);
  EXPECT_EQ(stored(), 0);
  EXPECT_EQ(folder.Names(), Strings{"x.npy"});
}

}  // namespace
}  // namespace hopwave::testing
