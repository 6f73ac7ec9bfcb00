// What a client other than ours sees, and what it may get wrong. All use gRPC's default limits.
#include <google/protobuf/text_format.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>

#include "hopwave/v1/hopwave.grpc.pb.h"
#include "tests/service/fixtures.h"

namespace hopwave::testing {
namespace {

using ::testing::HasSubstr;

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

// A length-delimited field of under 128 bytes.
std::string Field(int number, const std::string& content) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(content.size())} +
         content;
}

// "OK", or the status's code and message.
std::string Verdict(const grpc::Status& status) {
  if (status.ok()) return "OK";
  return std::to_string(status.error_code()) + " " + status.error_message();
}

auto IsInvalid(const std::string& text) {
  return ::testing::AllOf(::testing::StartsWith(std::to_string(grpc::INVALID_ARGUMENT) + " "),
                          HasSubstr(text));
}

std::shared_ptr<grpc::Channel> Connect(const Server& server) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(server.address(), grpc::InsecureChannelCredentials(), arguments);
}

class Protocol : public ::testing::Test {
 protected:
  std::string Load(const Strings& messages) {
    grpc::ClientContext context;
    v1::LoadGraphResponse response;
    const auto stream = stub_->LoadGraph(&context, &response);
    for (const std::string& text : messages) stream->Write(Parse<v1::LoadGraphRequest>(text));
    stream->WritesDone();
    return Verdict(stream->Finish());
  }

  std::string Bfs(const std::string& request) {
    grpc::ClientContext context;
    const auto stream = stub_->Bfs(&context, Parse<v1::BfsRequest>(request));
    pieces_.clear();
    for (v1::BfsResponse piece; stream->Read(&piece);) pieces_.push_back(piece);
    return Verdict(stream->Finish());
  }

  std::string Expand(const Strings& messages) {
    grpc::ClientContext context;
    const auto stream = stub_->ExpandFrontier(&context);
    for (const std::string& text : messages) stream->Write(Parse<v1::ExpandFrontierRequest>(text));
    stream->WritesDone();
    for (v1::ExpandFrontierResponse piece; stream->Read(&piece);) continue;
    return Verdict(stream->Finish());
  }

  std::string Reach(const v1::ReachRequest& request) {
    grpc::ClientContext context;
    return Verdict(stub_->Reach(&context, request, &answer_));
  }

  std::string Reach(const std::string& request) { return Reach(Parse<v1::ReachRequest>(request)); }

  std::string Batch(const v1::BfsRequest& searches) {
    v1::BfsBatchRequest request;
    *request.mutable_searches() = searches;
    grpc::ClientContext context;
    const auto stream = stub_->BfsBatch(&context, request);
    for (v1::BfsBatchResponse piece; stream->Read(&piece);) continue;
    return Verdict(stream->Finish());
  }

  std::string PutSet(const Strings& messages) {
    grpc::ClientContext context;
    v1::PutVertexSetResponse response;
    const auto stream = stub_->PutVertexSet(&context, &response);
    for (const std::string& text : messages) stream->Write(Parse<v1::PutVertexSetRequest>(text));
    stream->WritesDone();
    return Verdict(stream->Finish());
  }

  // Sends one encoded message and returns the one reply, for services whose stubs gRPC keeps
  // private.
  std::string CallByName(const std::string& method, const std::string& request) {
    const grpc::Slice slice(request);
    grpc::ClientContext context;
    grpc::CompletionQueue queue;
    grpc::ByteBuffer reply;
    grpc::Status status;
    const auto call = grpc::GenericStub(Connect(server_))
                          .PrepareUnaryCall(&context, method, grpc::ByteBuffer(&slice, 1), &queue);
    call->StartCall();
    call->Finish(&reply, &status, nullptr);
    void* tag = nullptr;
    bool ok = false;
    queue.Next(&tag, &ok);
    grpc::Slice bytes;
    if (!status.ok() || !reply.DumpToSingleSlice(&bytes).ok()) return Verdict(status);
    return {bytes.begin(), bytes.end()};
  }

  Server& server_ = SharedServer();
  const client::Client& client_ = server_.client();
  const std::unique_ptr<v1::Hopwave::Stub> stub_ = v1::Hopwave::NewStub(Connect(server_));
  std::vector<v1::BfsResponse> pieces_;
  v1::ReachResponse answer_;
};

TEST_F(Protocol, HealthSaysServingForTheServerAndForTheService) {
  const std::string serving = "\x08\x01";
  EXPECT_EQ(CallByName("/grpc.health.v1.Health/Check", ""), serving);
  EXPECT_EQ(CallByName("/grpc.health.v1.Health/Check", Field(1, "hopwave.v1.Hopwave")), serving);
}

TEST_F(Protocol, ReflectionListsAndDescribesTheService) {
  const std::string method = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  constexpr int kListServices = 7;
  constexpr int kFileContainingSymbol = 4;
  EXPECT_THAT(CallByName(method, Field(kListServices, "")), HasSubstr("hopwave.v1.Hopwave"));
  EXPECT_THAT(CallByName(method, Field(kFileContainingSymbol, "hopwave.v1.Hopwave")),
              HasSubstr("ExpandFrontierRequest"));
}

TEST_F(Protocol, ALoadAndASearchCanBeOneMessageOfTextEach) {
  ASSERT_EQ(Load({R"(header {graph: "g" edges {}} last: true
                     edges {sources {text: ["30", "31"]} targets {text: ["31", "32"]}})"}),
            "OK");
  ASSERT_EQ(Bfs(R"(graph: "g" sources {text: "30"})"), "OK");
  ASSERT_EQ(pieces_.size(), 1);
  EXPECT_THAT(pieces_[0].summary().level_sizes(), ::testing::ElementsAre(1, 1, 1));
}

TEST_F(Protocol, EmptyPiecesDoNotEndAFile) {
  ASSERT_EQ(Load({R"(header {graph: "g" file {}})", R"(file {data: "1 2\n2"})", "file {}", "",
                  R"(file {data: " 3\n"} last: true)"}),
            "OK");
  EXPECT_EQ(client_.DescribeGraph("g").edges, 2);
}

TEST_F(Protocol, AStreamThatEndsWithoutItsLastMessageLoadsNothing) {
  for (const char* whole_but_unmarked :
       {R"(header {graph: "partial" file {}} file {data: "1 2\n"})",
        R"(header {graph: "partial" edges {}} edges {sources {text: "a"} targets {text: "b"}})",
        R"(header {graph: "partial" csr {}} csr {offsets: "\0\0\0\0\0\0\0\0"})"}) {
    EXPECT_THAT(Load({whole_but_unmarked}), IsInvalid("`last`"));
  }
  EXPECT_THAT(Bfs(R"(graph: "partial" sources {text: "1"})"), HasSubstr("partial"));
}

TEST_F(Protocol, MalformedLoadsAreRefused) {
  const std::string edges = R"(header {graph: "g" edges {}})";
  const std::string csr = R"(header {graph: "g" csr {vertex_count: 1}})";
  const std::vector<std::pair<Strings, std::string>> cases = {
      {{}, "must have a header"},
      {{"last: true"}, "must have a header"},
      {{R"(header {graph: "g"} last: true)"}, "one of file, edges and csr"},
      {{"header {edges {}} last: true"}, "name"},
      {{R"(header {graph: "g" file {format: 9}} last: true)"}, "format 9"},
      {{edges, edges}, "only a load's first message"},
      {{edges, "last: true", "edges {}"}, "follows the one marked `last`"},
      {{edges, R"(file {data: "1 2"})"}, "the kind that its header announces"},
      {{edges, R"(edges {sources {text: "a"}})"}, "1 sources and 0 targets"},
      {{edges, R"(edges {sources {int64s: "1234"}})"}, "sources has 4 bytes"},
      {{edges, R"(edges {targets {text: "a" uint32s: "1234"}})"}, "targets must use only one"},
      {{csr, R"(csr {offsets: "123"})"}, "offsets has 3 bytes"},
      {{csr, R"(csr {neighbors {uint32s: "1234"}})"}, "before any neighbour"},
      {{csr, R"(csr {neighbors {text: "0"}})"}, "not text"},
  };
  for (const auto& [messages, cause] : cases) EXPECT_THAT(Load(messages), IsInvalid(cause));
}

TEST_F(Protocol, PartsVertexListsAndTypesFollowTheRulesOfTheStream) {
  const std::string parts = R"(header {graph: "g" file {parts: ["a", "b"]}})";
  const std::string listed = R"(header {graph: "g" edges {lists_vertices: true}})";
  const std::string whole_file = R"(file {data: "1 2" end_of_file: true})";
  const std::string vertex = R"(vertices {text: "a"})";
  const std::string loop = R"(edges {sources {text: "a"} targets {text: "a"} )";
  const std::string last = "last: true";
  ASSERT_EQ(Load({parts, whole_file, R"(file {data: "3 4"})", last}), "OK");
  EXPECT_EQ(client_.ListVertices("g").integers, (Int64s{1, 2, 3, 4}));

  const std::vector<std::pair<Strings, std::string>> cases = {
      {{parts, R"(file {data: "1 2"})", last}, R"(before the file "b")"},
      {{parts, whole_file, whole_file, whole_file, last}, "more files"},
      {{parts, whole_file, whole_file}, "`last`"},
      {{R"(header {graph: "g" file {name: "a" parts: "b"}})", last}, "not both"},
      {{R"(header {graph: "g" edges {lists_vertices: true vertex_count: 1}})", last}, "not both"},
      {{R"(header {graph: "g" edges {}})", vertex, last}, "of the kind"},
      {{listed, vertex, loop + "}", vertex, last}, "in the order"},
      {{listed, vertex, loop + R"(types: "\1\0\0\0" type_names: "t"})", last}, "1 type_names"},
      {{listed, vertex, loop + R"(types: "\0\0\0\0" type_names: "t"})", loop + "}", last}, "type"},
  };
  for (const auto& [messages, cause] : cases) EXPECT_THAT(Load(messages), IsInvalid(cause));
}

TEST_F(Protocol, MalformedQueriesAreRefused) {
  LoadChain(client_, "g", 40);
  const std::string search = R"(graph: "g" sources {text: "0"} )";
  EXPECT_THAT(Bfs(search + "direction: 7"), IsInvalid("direction 7"));
  EXPECT_THAT(Bfs(search + "output: -1"), IsInvalid("output -1"));
  EXPECT_THAT(Bfs(search + "target {}"), IsInvalid("target has 0 ids"));
  EXPECT_THAT(Bfs(search + R"(target {text: ["1", "2"]})"), IsInvalid("target has 2 ids"));
  EXPECT_THAT(Bfs(R"(graph: "g" sources {uint32s: "12345"})"), IsInvalid("sources has 5 bytes"));
  EXPECT_EQ(Bfs(search), "OK");

  const std::string first_word = R"(graph: "g" frontier: "\1\0\0\0")";
  EXPECT_THAT(Expand({}), IsInvalid("empty"));
  EXPECT_THAT(Expand({first_word, R"(frontier: "\0")"}), IsInvalid("frontier has 1 bytes"));
  EXPECT_THAT(Expand({first_word, first_word}), IsInvalid("first message"));
  EXPECT_EQ(Expand({first_word, R"(frontier: "\0\0\0\0")"}), "OK");
}

TEST_F(Protocol, APathCanBeOneMessageEachWay) {
  client_.LoadEdges("g", {Strings{"a", "b"}, Strings{"b", "c"}, {}, {}, Strings{"x", "y"}});
  ASSERT_EQ(Reach(R"(graph: "g" paths: true
                     sources {text: ["a", "c"]} targets {text: ["c", "a"]})"),
            "OK");
  EXPECT_EQ(answer_.statuses(), "\1\2");
  EXPECT_EQ(answer_.hops(), std::string("\2\0\0\0\xff\xff\xff\xff", 8));
  EXPECT_THAT(answer_.path_vertices().text(), ::testing::ElementsAre("a", "b", "c"));
  EXPECT_EQ(answer_.path_types(), std::string("\0\0\1\0", 4));
  EXPECT_THAT(answer_.type_names(), ::testing::ElementsAre("x", "y"));
  EXPECT_EQ(answer_.graph_version(), client_.DescribeGraph("g").version);
}

TEST_F(Protocol, MalformedTraversalsAreRefused) {
  LoadChain(client_, "g", 4);
  const std::string search = R"(graph: "g" sources {text: "0"} )";
  const std::string pair = search + R"(targets {text: "1"} )";
  EXPECT_THAT(Reach(search), IsInvalid("1 sources but 0 targets"));
  EXPECT_THAT(Reach(pair + "direction: 7"), IsInvalid("direction 7"));
  EXPECT_THAT(Reach(pair + R"(filter {avoid {int64s: "123"}})"), IsInvalid("avoid has 3 bytes"));
  EXPECT_THAT(Reach(pair + R"(set_pairs {targets {ids {text: "1" uint32s: "1234"}}})"),
              IsInvalid("only one"));
  EXPECT_EQ(Reach(pair), "OK");
  EXPECT_THAT(Bfs(search + "subgraph: 3"), IsInvalid("subgraph 3"));
  EXPECT_THAT(Batch(Parse<v1::BfsRequest>(search + R"(source_sets: "s")")),
              IsInvalid("takes no set"));
}

TEST_F(Protocol, ABatchOrAnAnswerThatIsTooLargeIsRefusedWithTheRemedy) {
  const Strings ids = {std::string(4000, 'a'), std::string(4000, 'b'), "from", "to"};
  client_.LoadEdges("g", {Strings{ids[2], ids[0], ids[1]}, Strings{ids[0], ids[1], ids[3]}});
  const auto too_large = ::testing::AllOf(
      ::testing::StartsWith(std::to_string(grpc::RESOURCE_EXHAUSTED)), HasSubstr("ReachStream"));
  auto request = Parse<v1::ReachRequest>(R"(graph: "g" paths: true)");
  const auto add_pairs = [&](int count) {
    for (int i = 0; i < count; ++i) {
      request.mutable_sources()->add_text("from");
      request.mutable_targets()->add_text("to");
    }
  };
  add_pairs(500);
  EXPECT_EQ(Reach(request), "OK");
  EXPECT_GT(answer_.ByteSizeLong(), 4'000'000);
  add_pairs(30);
  EXPECT_THAT(Reach(request), too_large);

  const auto ask_about = [&](size_t pairs) {
    request.mutable_sources()->Clear();
    request.mutable_sources()->set_uint32s(std::string(4 * pairs, '\0'));
    *request.mutable_targets() = request.sources();
    return Reach(request);
  };
  EXPECT_THAT(ask_about(1 << 20), too_large);
  EXPECT_THAT(ask_about((1 << 20) + 1), IsInvalid("may have 1048576"));
  auto searches = Parse<v1::BfsRequest>(R"(graph: "g")");
  *searches.mutable_sources() = request.sources();
  EXPECT_THAT(Batch(searches), IsInvalid("may have 1048576"));
}

TEST_F(Protocol, ASetIsStoredOnlyIfItsStreamIsWhole) {
  LoadChain(client_, "g", 4);
  const std::string first = R"(graph: "g" name: "s" count: 2 vertices {text: "3"})";
  const std::string second = R"(vertices {uint32s: "\1\0\0\0"})";
  EXPECT_THAT(PutSet({}), IsInvalid("empty"));
  EXPECT_THAT(PutSet({first}), IsInvalid("has 1 ids, but its count is 2"));
  EXPECT_THAT(PutSet({first, first}), IsInvalid("first message"));
  EXPECT_THAT(client_.DescribeGraph("g").vertex_sets, ::testing::IsEmpty());
  EXPECT_EQ(PutSet({first, second}), "OK");
  EXPECT_EQ(client_.GetVertexSet("g", "s").integers, (Int64s{1, 3}));
}

TEST_F(Protocol, AStatusStaysShortHoweverLongTheTextThatItQuotes) {
  std::string controls;
  for (int i = 0; i < 10'000; ++i) controls += "\\1";
  const std::string verdict =
      Load({R"(header {graph: "g" file {name: ")" + controls + R"("}} last: true
               file {data: "%%MatrixMarket )" +
            controls + R"("})"});
  EXPECT_THAT(verdict, IsInvalid("..."));
  EXPECT_LT(verdict.size(), 1100);
  EXPECT_EQ(verdict.find('\1'), std::string::npos);
}

TEST_F(Protocol, TheLevelsOfADeepSearchGoOnInFurtherSummaries) {
  constexpr uint32_t kLength = 70'000;
  LoadChain(client_, "g", kLength);
  ASSERT_EQ(Bfs(R"(graph: "g" sources {text: "0"})"), "OK");
  ASSERT_EQ(pieces_.size(), 2);
  pieces_[0].MergeFrom(pieces_[1]);
  EXPECT_EQ(pieces_[0].summary().reached(), kLength);
  EXPECT_EQ(pieces_[0].summary().level_sizes_size(), kLength);
  const client::BfsResult result = client_.Bfs("g", {.sources = {0}});
  EXPECT_EQ(result.reached, kLength);
  EXPECT_TRUE(result.level_sizes == Uint64s(kLength, 1));
}

TEST_F(Protocol, DistancesAreLeftOutOnlyWhenAsked) {
  LoadWideTree(client_, "tree", 100);
  const std::string search = R"(graph: "tree" sources {text: "0"} output: BFS_OUTPUT_PARENTS )";
  Bfs(search);
  v1::BfsResponse whole = pieces_.at(1);
  EXPECT_EQ(whole.distances().size(), sizeof(uint32_t) * pieces_[0].summary().reached());
  Bfs(search + "omit_distances: true");
  whole.clear_distances();
  EXPECT_EQ(pieces_.at(1).SerializeAsString(), whole.SerializeAsString());
}

TEST_F(Protocol, AClientThatLeavesHalfWayThroughAResultDoesNotPinTheGraph) {
  const uint64_t before = client_.DescribeServer().memory_used_bytes;
  LoadWideTree(client_, "left", 2'000'000);
  grpc::ClientContext context;
  const auto stream = stub_->Bfs(
      &context,
      Parse<v1::BfsRequest>(R"(graph: "left" sources {text: "0"} output: BFS_OUTPUT_PARENTS)"));
  v1::BfsResponse piece;
  ASSERT_TRUE(stream->Read(&piece));
  client_.UnloadGraph("left");
  context.TryCancel();
  EXPECT_EQ(stream->Finish().error_code(), grpc::CANCELLED);
  EXPECT_TRUE(Eventually([&] { return client_.DescribeServer().memory_used_bytes <= before; }));
}

}  // namespace
}  // namespace hopwave::testing
