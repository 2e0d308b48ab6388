#include "serve/connect/python/questions.h"

#include <arrow/buffer.h>

#include "base/base64.h"
#include "base/utf8.h"
#include "table/value_text.h"

namespace sandur::connect {

Questioner::~Questioner() {
  if (worker_ && !worker_->isBusy() && !worker_->isBroken()) pool_->giveBack(std::move(worker_));
}

nlohmann::json Questioner::ask(std::string_view what, nlohmann::json question, const PythonCode& code,
                               const Properties& settings, const InterruptCheck& check) {
  if (!worker_) worker_ = pool_->take(0);
  while (worker_->isBusy()) worker_->receive(check);  // it starts, or answers its last user
  question["asks"] = what;
  question["python"] = code.version;
  worker_->send(Worker::Request::kAsk, 0, 0,
                requestLine(std::move(question), *pool_, settings) + code.command, check);
  const Patience patience(settings);
  const auto [answer, body] = worker_->receive([&, since = std::chrono::steady_clock::now()] {
    check();
    patience.check(since);
  });
  if (answer != Worker::Answer::kDone)
    fail(failure_, "{} failed:\n{}", owner_, replaceInvalidUtf8(body->ToString()));
  nlohmann::json parsed = nlohmann::json::parse(std::string_view(*body), nullptr, false);
  if (parsed.is_discarded()) fail(failure_, "{} gave text that is not Unicode", owner_);
  return parsed;
}

std::string requestLine(nlohmann::json header, const WorkerPool& pool, const Properties& settings) {
  const std::string folder = pool.artifacts.folder();
  header["artifacts"] = folder.empty() ? nlohmann::json() : nlohmann::json(folder);
  header["settings"] = nlohmann::json::object();
  for (const auto& [key, value] : settings) header["settings"][key] = value;
  return header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

nlohmann::json typeForWorker(const Type& type) {
  if (type.userType) {
    Type stored = type;
    nlohmann::json json = nlohmann::json::parse(*std::exchange(stored.userType, nullptr));
    json.update({{"type", "udt"}, {"sqlType", typeForWorker(stored)}});
    return json;
  }
  switch (type.kind) {
    case TypeKind::kByte: return "byte";
    case TypeKind::kShort: return "short";
    case TypeKind::kInt: return "integer";
    case TypeKind::kLong: return "long";
    case TypeKind::kString:
    case TypeKind::kUuid: return "string";
    case TypeKind::kFixed: return "binary";
    case TypeKind::kTimestampTzNs: return "timestamp";
    case TypeKind::kTimestampNtzNs: return "timestamp_ntz";
    case TypeKind::kList:
      return {{"type", "array"},
              {"elementType", typeForWorker(type.element())},
              {"containsNull", !type.fields[0].required}};
    case TypeKind::kMap:
      return {{"type", "map"},
              {"keyType", typeForWorker(type.key())},
              {"valueType", typeForWorker(type.value())},
              {"valueContainsNull", !type.fields[1].required}};
    case TypeKind::kStruct: break;
    default: return sqlTypeName(type);
  }
  nlohmann::json fields = nlohmann::json::array();
  for (const Field& field : type.fields) {
    fields.push_back({{"name", field.name},
                      {"type", typeForWorker(field.type)},
                      {"nullable", !field.required},
                      {"metadata", nlohmann::json::object()}});
  }
  return {{"type", "struct"}, {"fields", std::move(fields)}};
}

nlohmann::json valueForWorker(const Value& value) {
  if (value.isNull()) return nullptr;
  if (std::holds_alternative<bool>(value.data)) return value.asBool();
  if (std::holds_alternative<int64_t>(value.data)) return value.asInt();
  if (std::holds_alternative<double>(value.data)) return fmt::to_string(value.asDouble());
  if (std::holds_alternative<Int128>(value.data)) return formatDecimal(value.asDecimal(), 0);
  if (std::holds_alternative<std::string>(value.data)) return encodeBase64(value.asString());
  nlohmann::json items = nlohmann::json::array();
  for (const Value& item : value.items()) items.push_back(valueForWorker(item));
  return items;
}

}  // namespace sandur::connect
