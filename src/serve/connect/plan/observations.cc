#include "serve/connect/plan/observations.h"

#include <algorithm>

#include "serve/connect/plan/types.h"
#include "table/value_text.h"

namespace sandur::connect {
namespace {

void describeValue(const Value& value, const Type& type, proto::Expression::Literal& literal) {
  using enum TypeKind;
  if (value.isNull()) return describeType(type, *literal.mutable_null());
  switch (type.kind) {
    case kBoolean: return literal.set_boolean(value.asBool());
    case kByte: return literal.set_byte(value.asInt());
    case kShort: return literal.set_short_(value.asInt());
    case kInt: return literal.set_integer(value.asInt());
    case kLong: return literal.set_long_(value.asInt());
    case kFloat: return literal.set_float_(value.asDouble());
    case kDouble: return literal.set_double_(value.asDouble());
    case kString: return literal.set_string(value.asString());
    case kBinary: return literal.set_binary(value.asString());
    case kDate: return literal.set_date(value.asInt());
    case kTimestampTz: return literal.set_timestamp(value.asInt());
    case kTimestampNtz: return literal.set_timestamp_ntz(value.asInt());
    case kDayTimeInterval: return literal.set_day_time_interval(value.asInt());
    case kDecimal:
      literal.mutable_decimal()->set_precision(type.precision);
      literal.mutable_decimal()->set_scale(type.scale);
      return literal.mutable_decimal()->set_value(formatDecimal(value.asDecimal(), type.scale));
    case kList:
      describeType(type.element(), *literal.mutable_array()->mutable_element_type());
      for (const Value& item : value.items())
        describeValue(item, type.element(), *literal.mutable_array()->add_elements());
      return;
    case kMap:
      describeType(type.key(), *literal.mutable_map()->mutable_key_type());
      describeType(type.value(), *literal.mutable_map()->mutable_value_type());
      for (size_t i = 0; i < value.items().size(); i += 2) {
        describeValue(value.items()[i], type.key(), *literal.mutable_map()->add_keys());
        describeValue(value.items()[i + 1], type.value(), *literal.mutable_map()->add_values());
      }
      return;
    case kStruct:
      describeType(type, *literal.mutable_struct_()->mutable_struct_type());
      for (size_t i = 0; i < type.fields.size(); ++i)
        describeValue(value.items()[i], type.fields[i].type, *literal.mutable_struct_()->add_elements());
      return;
    default: fail(ErrorCode::kInternal, "a metric has the type {}", sqlTypeName(type));
  }
}

bool isReportable(const Type& type) {
  using enum TypeKind;
  if (type.isNested()) return !type.userType && std::ranges::all_of(type.fields, isReportable, &Field::type);
  return type.kind <= kDate || type.is(kTimestampTz) || type.is(kTimestampNtz) || type.is(kString) ||
         type.is(kBinary) || type.is(kDayTimeInterval);
}

}  // namespace

Frame planStep(const Planner& planner, const proto::CollectMetrics& collect) {
  Frame frame = planner.plan(collect.input());
  Frame metrics = select(planner.context, frame, Translator(planner, &frame).translate(collect.metrics()),
                         sql::GroupBy{});
  for (const auto& column : metrics.visible()) {
    if (!isReportable(column.type))
      fail(ErrorCode::kUnsupported, "A metric of type {} is not supported in observe",
           sqlTypeName(column.type));
  }
  planner.state.statement.observations.insert_or_assign(collect.name(), metrics.rows());
  return frame;
}

void reportObservations(const Planner& planner, const proto::ExecutePlanRequest& request,
                        const std::function<void(proto::ExecutePlanResponse)>& respond) {
  const proto::Command& command = request.plan().command();
  const bool acts = request.plan().has_root() || command.has_write_operation() ||
                    command.has_write_operation_v2() || command.checkpoint_command().eager();
  if (!acts || planner.state.statement.observations.empty()) return;
  proto::ExecutePlanResponse response;
  for (const auto& [name, plan] : planner.state.statement.observations) {
    auto& metrics = *response.add_observed_metrics();
    metrics.set_name(name);
    const Value::Items row = planner.context.session.engine.collect(plan).at(0);
    for (size_t i = 0; i < row.size(); ++i) {
      metrics.add_keys(plan->output[i].name);
      describeValue(row[i], plan->output[i].type, *metrics.add_values());
    }
  }
  respond(std::move(response));
}

}  // namespace sandur::connect
