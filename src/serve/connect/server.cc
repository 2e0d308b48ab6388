#include "serve/connect/server.h"

#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/method_handler.h>
#include <pthread.h>

#include <list>
#include <mutex>
#include <thread>

#include "base/percent.h"
#include "serve/connect/service.h"

namespace sandur::connect {
namespace {

constexpr int kMostMessageBytes = 256 << 20;
constexpr std::chrono::seconds kSweepPause{1};
constexpr std::chrono::seconds kLastResponses{2};
constexpr int kMillisToPing = 2'000;
// Older clients look at a connection only every 5 seconds while nobody reads from it.
constexpr int kMillisToAnswer = 10'000;

using Stream = grpc::ServerReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

// PySpark sends `authorization` only over TLS, and any other parameter of its address as a header.
std::string tokenOf(const grpc::ServerContext& context) {
  constexpr std::string_view kBearer = "Bearer ";
  for (const auto& [key, value] : context.client_metadata()) {
    std::string text(value.begin(), value.end());
    if (key == "sandur-token") return text;
    if (key == "authorization" && text.starts_with(kBearer)) return text.substr(kBearer.size());
  }
  return "";
}

// gRPC writes "ipv4:127.0.0.1:50000" or "ipv6:%5B::1%5D:50000".
session::Endpoint peerOf(const grpc::ServerContext& context) {
  const std::string text = percentDecode(context.peer());
  const size_t first = text.find(':') + 1;
  const size_t last = text.rfind(':');
  std::string address = text.substr(first, last - first);
  std::erase_if(address, [](char c) { return c == '[' || c == ']'; });
  return {std::move(address), parseNumber<int>(std::string_view(text).substr(last + 1)).value_or(0)};
}

Call callOver(grpc::ServerContext& context, Stream& stream, std::string ownUrl) {
  const auto read = [&](google::protobuf::Message& message) {
    grpc::ByteBuffer buffer;
    grpc::Slice bytes;
    if (!stream.Read(&buffer) || !buffer.DumpToSingleSlice(&bytes).ok()) return false;
    parseMessage({reinterpret_cast<const char*>(bytes.begin()), bytes.size()}, message);
    return true;
  };
  const auto write = [&](const google::protobuf::Message& message) {
    grpc::Slice bytes(message.SerializeAsString());
    return stream.Write(grpc::ByteBuffer(&bytes, 1));
  };
  return {read, write, [&] { return context.IsCancelled(); }, std::move(ownUrl)};
}

// Requests and plans are walked by recursion, and may be thousands of steps deep. A thread takes only the
// pages that it touches.
void giveNewThreadsLargeStacks() {
  constexpr size_t kStackBytes = 256 << 20;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

// Every method takes and gives plain bytes, since gRPC's own parsing refuses a DataFrame of more than 50
// steps.
class Server final : public session::Listener, public grpc::Service {
 public:
  Server(session::Serving serving, int wantedPort)
      : serving_(std::move(serving)), sessions_(serving_.session, serving_.allowsPython) {
    for (const auto& method : serviceMethods()) {
      const auto handle = [&method](Server* self, grpc::ServerContext* context, Stream* stream) {
        return self->answer(method.first, *context, [&] {
          method.second(self->sessions_, callOver(*context, *stream, self->ownUrl()));
        });
      };
      AddMethod(new grpc::internal::RpcServiceMethod(
          paths_.emplace_back("/spark.connect.SparkConnectService/" + method.first).c_str(),
          grpc::internal::RpcMethod::BIDI_STREAMING,
          new grpc::internal::BidiStreamingHandler<Server, grpc::ByteBuffer, grpc::ByteBuffer>(handle,
                                                                                               this)));
    }
    grpc::SslServerCredentialsOptions tls;
    tls.pem_key_cert_pairs.push_back({serving_.tlsKey, serving_.tlsCertificate});
    grpc::ServerBuilder builder;
    builder.AddListeningPort(
        serving_.address(wantedPort),
        serving_.tlsKey.empty() ? grpc::InsecureServerCredentials() : grpc::SslServerCredentials(tls),
        &port_);
    // The worker of a foreachBatch is a client too, and the certificate need not be one for loopback.
    if (serving_.allowsPython && !serving_.tlsKey.empty())
      builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &workerPort_);
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // PySpark 4 pings a server that is busy with its query.
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
    // A machine that vanishes closes no connection. A busy Python answers pings, from a thread of gRPC's.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kMillisToPing);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kMillisToAnswer);
    builder.AddChannelArgument("grpc.http2.ping_timeout_ms", kMillisToAnswer);  // the one that ends the wait
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    builder.SetMaxReceiveMessageSize(kMostMessageBytes).RegisterService(this);
    server_ = builder.BuildAndStart();
    if (!server_)
      fail(ErrorCode::kIo, "cannot listen on {}; check --host, --connect-port and the TLS files",
           serving_.address(wantedPort));
    sweeper_ = std::jthread([this](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      while (!std::condition_variable_any().wait_for(lock, stop, kSweepPause,
                                                     [&] { return stop.stop_requested(); }))
        sessions_.sweep();
    });
  }

  ~Server() override {
    sessions_.drain();
    server_->Shutdown(std::chrono::system_clock::now() + kLastResponses);
  }

  int port() const override { return port_; }

 private:
  std::string ownUrl() const {
    return fmt::format("sc://{}/;sandur-token={}",
                       workerPort_ != 0 ? fmt::format("127.0.0.1:{}", workerPort_) : serving_.address(port_),
                       percentEncode(serving_.token, ""));
  }

  bool admits(const grpc::ServerContext& context) const {
    const session::Endpoint peer = peerOf(context);
    if (workerPort_ != 0 && serving_.admits(tokenOf(context), peer, {"127.0.0.1", workerPort_})) return true;
    // gRPC does not say which of the addresses of localhost was called.
    const char* localhost = peer.address == "::1" ? "::1" : "127.0.0.1";
    return serving_.admits(tokenOf(context), peer,
                           {serving_.host == "localhost" ? localhost : serving_.host, port_});
  }

  grpc::Status answer(const std::string& method, const grpc::ServerContext& context,
                      const std::function<void()>& work) {
    const Clock::time_point start = Clock::now();
    grpc::Status status(grpc::StatusCode::UNAUTHENTICATED, std::string(serving_.refusal()));
    try {
      if (admits(context)) {
        work();
        status = grpc::Status::OK;
      }
    } catch (const Error& error) {
      status = sessions_.errors.statusOf(error);
    } catch (const std::exception& error) {
      status = sessions_.errors.statusOf(Error(ErrorCode::kInternal, error.what()));
    }
    serving_.log(fmt::format("connect {} {} {} {} ms", context.peer(), method, status.ok() ? "ok" : "failed",
                             (Clock::now() - start) / std::chrono::milliseconds(1)));
    return status;
  }

  const session::Serving serving_;
  int port_ = 0;
  int workerPort_ = 0;
  Sessions sessions_;
  std::list<std::string> paths_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread sweeper_;
};

}  // namespace

std::unique_ptr<session::Listener> serve(session::Serving serving, int port) {
  giveNewThreadsLargeStacks();
  return std::make_unique<Server>(std::move(serving), port);
}

}  // namespace sandur::connect
