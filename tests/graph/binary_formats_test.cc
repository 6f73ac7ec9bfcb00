// NumPy's and SciPy's files, and the limits on what compressed files may unpack to.

#include "tests/graph/files.h"
#include "tests/support/errors.h"

namespace hopwave::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(NpyFile, EitherShapeOrderAndAnyIntegerGiveTheSameGraph) {
  for (const std::string& file : {
           Ints({1, 2, 200, 2, 200, 1}, "2, 3"),
           Ints({1, 2, 2, 200, 200, 1}, "3, 2"),
           Npy<int64_t>(">i8", {1, 2, 2, 200, 200, 1}, "2, 3", /*fortran=*/true),
           Npy<int16_t>("<i2", {1, 2, 200, 2, 200, 1}, "3, 2", /*fortran=*/true),
           Npy<uint8_t>("|u1", {1, 2, 200, 2, 200, 1}, "2, 3"),
       }) {
    ExpectEdges({{file, "1>2 2>200 200>1"}});
    EXPECT_EQ(Read(file).ids.size(), 3);
  }
  ExpectEdges({{Npy<int8_t>("|i1", {-1, 2, 2, 4}, "2, 2"), "-1>2 2>4"}});
  ExpectRefusals({{Ints({1, 2, 3, 4}, "2, 2"), "may be its rows or its columns"}});
}

TEST(NpyFile, ALongArrayKeepsEveryEdgeInOrder) {
  constexpr int kEdges = kEntriesPerChunk + 12345;
  std::vector<int32_t> values(2 * size_t{kEdges});
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int32_t>(i);
  Chunks<Edge> halves;
  Chunks<Edge> pairs;
  for (uint32_t i = 0; i < kEdges; ++i) {
    halves.Append({i, kEdges + i});
    pairs.Append({2 * i, 2 * i + 1});
  }
  EXPECT_TRUE(Joined(Read(Ints(values, fmt::format("2, {}", kEdges))).chunks) == Joined(halves));
  EXPECT_TRUE(Joined(Read(Ints(values, fmt::format("{}, 2", kEdges))).chunks) == Joined(pairs));
}

TEST(NpyFile, AFaultIsRefusedWithItsCause) {
  const std::string good = Ints({1, 2}, "2, 1");
  ExpectRefusals({{Ints({1, 2, 3}, "1, 3"), "\"a.npy\": the array has the shape (1, 3)"},
                  {Npy<double>("<f8", {1, 2}, "2, 1"), "holds float64, and ids in an array must"},
                  {NpyHead("<U1", "2, 1") + std::string(8, 'a'), "holds strings"},
                  {Npy<uint64_t>("<u8", {1, UINT64_MAX}, "2, 1"), "no int64 does"},
                  {good + good, "goes on after its array"},
                  {"1 2\n", "not a .npy file"}},
                 {.file_name = "a.npy"});
  for (size_t size = 1; size < good.size(); ++size) {
    EXPECT_THAT(Outcome(good.substr(0, size), {.file_name = "a.npy"}), HasSubstr("cut off"));
  }
}

// The matrix with one member replaced or added.
std::string Changed(const std::string& form, const std::string& name, const std::string& contents) {
  Members members = SparseMatrix(form);
  std::erase_if(members, [&](const auto& member) { return member.first == name; });
  members.emplace_back(name, contents);
  return Zip(members);
}

TEST(NpzFile, EveryFormAndKindOfArchiveGivesTheSameGraph) {
  for (const ZipStyle style : {ZipStyle{}, {true, false}, {false, true}, {true, true}}) {
    ExpectEdges({{Zip(SparseMatrix("csr"), style), "0>1 0>2 2>0"},
                 {Zip(SparseMatrix("coo"), style), "0>1 0>2 2>0"},
                 {Zip(SparseMatrix("csc"), style), "2>0 0>1 0>2"}});
    const EdgeList graph = Read(Zip(SparseMatrix("csr"), style));
    EXPECT_EQ(graph.ids.size(), 4);
    EXPECT_THAT(Joined(graph.weights), ElementsAre(2, 0, 0.5));
  }
  ExpectEdges(
      {{Changed("coo", "coords.npy", Ints({3, 3, 3, 0, 1, 2}, "2, 3")), "3>0 3>1 3>2"},
       {Changed("csr", "format.npy", Npy<char32_t>("<U3", {'c', 's', 'r'}, " ")), "0>1 0>2 2>0"}});
  const File part = {Zip(SparseMatrix("csr"))};
  EXPECT_EQ(OutcomeOfAll({part, part}), "0>1 0>2 2>0 0>1 0>2 2>0");
}

TEST(NpzFile, RealValuesAreWeights) {
  const auto weights = [](const std::string& data) {
    return Read(Changed("csr", "data.npy", data)).weights;
  };
  EXPECT_THAT(Joined(weights(Ints({-1, 0, 7}))), ElementsAre(-1, 0, 7));
  EXPECT_THAT(Joined(weights(Npy<float>(">f4", {1, 2, 0.25}))), ElementsAre(1, 2, 0.25));
  EXPECT_THAT(weights(Npy<uint8_t>("|b1", {1, 1, 0})), IsEmpty());
  EXPECT_THAT(weights(Npy<double>("<c8", {1, 1, 0})), IsEmpty());
  EXPECT_THAT(Read(Zip(SparseMatrix("coo")), {.ignore_weights = true}).weights, IsEmpty());
}

TEST(NpzFile, AFaultIsRefusedWithItsMemberAndCause) {
  ExpectRefusals({
      {Zip({{"arr_0.npy", Ints({1})}}), "has no format.npy, so it is not a SciPy sparse matrix"},
      {Changed("csr", "format.npy", NpyHead("|S3", "") + "dia"), "save matrix.tocsr()"},
      {Changed("csr", "shape.npy", Ints({27, 51})), "in shape.npy, the matrix is 27 x 51"},
      {Changed("csr", "indptr.npy", Ints({0, 3})), "in indptr.npy, the shape is (2) where (5)"},
      {Changed("csr", "indptr.npy", Ints({0, 2, 1, 3, 3})), "offsets must never fall"},
      {Changed("csr", "indices.npy", Ints({1, 2, 4})), "in indices.npy, neighbors[2] is 4"},
      {Changed("csr", "indices.npy", Ints({1, 2})), "but 2 neighbours came"},
      {Changed("csr", "data.npy", Ints({1, 2})), "in data.npy, the shape is (2) where (3)"},
      {Changed("coo", "col.npy", Ints({1, 2})), "in col.npy, the shape is (2) where (3)"},
      {Changed("coo", "row.npy", Ints({0, -1, 2})), "edge 1: the id -1 is out of range"},
  });
  EXPECT_THAT(Outcome(Zip(Members(30'000, {"a", ""}))), HasSubstr("too many members"));
}

TEST(NpzFile, NoCutOrChangedByteGivesAnotherGraph) {
  const std::string file = Zip(SparseMatrix("csr"));
  const ReadOptions options{.format = FileFormat::kNpz};
  for (size_t i = 0; i < file.size(); ++i) {
    EXPECT_THAT(Outcome(file.substr(0, i), options), HasSubstr("zip archive")) << i;
    std::string changed = file;
    changed[i] ^= 1;
    if (Outcome(changed, options).starts_with("the file: ")) continue;
    const EdgeList graph = Read(changed, options);
    EXPECT_EQ(EdgesOf(graph), "0>1 0>2 2>0") << i;
    EXPECT_THAT(Joined(graph.weights), ElementsAre(2, 0, 0.5)) << i;
  }
}

TEST(Limits, ArraysThatCannotFitAreRefusedByTheirHeaders) {
  const TightBudget budget(1 << 30);
  const std::string head = NpyHead("<i8", "1000000000000,");
  const auto refused = Raises(ErrorCode::kResourceExhausted, "1000000000000 edges are declared");
  EXPECT_THAT([] { Read(NpyHead("<i8", "2, 1000000000000")); }, refused);
  EXPECT_THAT([&] { Read(Changed("csr", "indices.npy", head)); }, refused);
  EXPECT_THAT([&] { Read(Changed("coo", "row.npy", head)); }, refused);
  EXPECT_THAT([&] { ReadFiles({Vertices(NpyHead("<i8", "1000000000,")), {""}}); },
              Raises(ErrorCode::kResourceExhausted, "1000000000 vertices are declared"));
}

TEST(Limits, AGzipBombIsRefusedEarlyEvenIfItTakesNoMemoryAndComesInParts) {
  std::string comments;
  while (comments.size() < kMiB) comments += "# " + std::string(1000, ' ') + "\n";
  const std::vector<File> parts(1000, {Gzip(comments, Z_BEST_COMPRESSION)});
  FileList list(parts, 1 << 16);
  EXPECT_THAT([&] { ReadGraph(list, {}); },
              Raises(ErrorCode::kResourceExhausted, "limit of 100 times its size plus 32.0 MiB"));
  EXPECT_FALSE(list.ended());
}

TEST(Limits, AZipBombIsRefused) {
  constexpr size_t kVertices = 5 * kMiB - 1;
  Members members = SparseMatrix("csr");
  members[0].second = NpyHead("<i8", fmt::format("{},", kVertices + 1)) + std::string(40 * kMiB, 0);
  members[3].second = Ints({kVertices, kVertices});
  const std::string bomb = Zip(members, {.deflated = true});
  EXPECT_THAT([&] { Read(bomb); }, Raises(ErrorCode::kResourceExhausted, "give it uncompressed"));
}

}  // namespace
}  // namespace hopwave::testing
