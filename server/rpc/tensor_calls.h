// The calls on tensors and features: each reads its request, asks the engine, and sends the reply.
#pragma once

#include "engine/engine.h"
#include "server/replies.h"
#include "server/requests.h"

namespace hopwave::server {

void ScatterAdd(Engine& engine, Receive<v1::ScatterAddRequest> receive,
                Send<v1::TensorResponse> send, Checkpoint checkpoint);
void Scatter(Engine& engine, Receive<v1::ScatterRequest> receive, Send<v1::TensorResponse> send,
             Checkpoint checkpoint);
void ScatterReduce(Engine& engine, Receive<v1::ScatterReduceRequest> receive,
                   Send<v1::TensorResponse> send, Checkpoint checkpoint);
void Gather(Engine& engine, Receive<v1::GatherRequest> receive, Send<v1::TensorResponse> send,
            Checkpoint checkpoint);

v1::PutFeaturesResponse PutFeatures(Engine& engine, Receive<v1::PutFeaturesRequest> receive,
                                    Checkpoint checkpoint);
void GetFeatures(Engine& engine, Receive<v1::GetFeaturesRequest> receive,
                 Send<v1::GetFeaturesResponse> send, Checkpoint checkpoint);
void Aggregate(Engine& engine, Receive<v1::AggregateRequest> receive,
               Send<v1::AggregateResponse> send, Checkpoint checkpoint);
void Sample(Engine& engine, Receive<v1::SampleRequest> receive, Send<v1::SampleResponse> send,
            Checkpoint checkpoint);

}  // namespace hopwave::server
