// The handlers of tensor.proto and features.proto.
#pragma once

#include "server/rpc/served.h"

namespace hopwave::server {

void ScatterAdd(Served& served, Call& call, Receive<v1::ScatterAddRequest> receive,
                Send<v1::TensorResponse> send);
void Scatter(Served& served, Call& call, Receive<v1::ScatterRequest> receive,
             Send<v1::TensorResponse> send);
void ScatterReduce(Served& served, Call& call, Receive<v1::ScatterReduceRequest> receive,
                   Send<v1::TensorResponse> send);
void Gather(Served& served, Call& call, Receive<v1::GatherRequest> receive,
            Send<v1::TensorResponse> send);
void PutFeatures(Served& served, Call& call, Receive<v1::PutFeaturesRequest> receive,
                 v1::PutFeaturesResponse& response);
void DropFeatures(Served& served, Call& call, const v1::DropFeaturesRequest& request,
                  v1::DropFeaturesResponse& response);
void GetFeatures(Served& served, Call& call, Receive<v1::GetFeaturesRequest> receive,
                 Send<v1::GetFeaturesResponse> send);
void Aggregate(Served& served, Call& call, Receive<v1::AggregateRequest> receive,
               Send<v1::AggregateResponse> send);
void Sample(Served& served, Call& call, Receive<v1::SampleRequest> receive,
            Send<v1::SampleResponse> send);

}  // namespace hopwave::server
