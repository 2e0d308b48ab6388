#include "serve/connect/plan/cached_frames.h"

#include <google/protobuf/util/message_differencer.h>

namespace sandur::connect {
namespace {

// Two programs that share a session count their plans alike, so an id alone does not name one.
bool areSame(const proto::Relation& a, const proto::Relation& b) {
  google::protobuf::util::DefaultFieldComparator numbers;
  numbers.set_treat_nan_as_equal(true);
  google::protobuf::util::MessageDifferencer differencer;
  differencer.set_field_comparator(&numbers);
  return differencer.Compare(a, b);
}

}  // namespace

CachedFrames::Entry* CachedFrames::find(const proto::Relation& relation) {
  const auto found =
      relation.common().has_plan_id() ? entries_.find(relation.common().plan_id()) : entries_.end();
  if (found == entries_.end() || !areSame(found->second.relation, relation)) return nullptr;
  if (!found->second.rows->isReleased()) return &found->second;
  entries_.erase(found);
  return nullptr;
}

void CachedFrames::keep(session::StatementContext& context, Entry& entry, const Plan& plan) {
  entry.rows = context.session.cache().keep([&] {
    const Frame frame = plan(entry.relation);
    entry.frame = {.columns = frame.visible(), .origins = frame.origins, .neverNull = frame.neverNull};
    return frame.rows();
  });
}

void CachedFrames::add(session::StatementContext& context, const proto::Relation& relation,
                       const proto::StorageLevel& level, const Plan& plan) {
  if (!relation.common().has_plan_id())
    fail(ErrorCode::kUnsupported, "Caching is not supported for a client whose DataFrames have no plan id");
  if (find(relation) != nullptr) return;
  Entry entry{relation, level};
  keep(context, entry, plan);
  entries_[relation.common().plan_id()] = std::move(entry);
}

void CachedFrames::remove(const proto::Relation& relation) {
  if (find(relation) != nullptr) entries_.erase(relation.common().plan_id());
}

proto::StorageLevel CachedFrames::levelOf(const proto::Relation& relation) {
  if (const Entry* entry = find(relation)) return entry->level;
  proto::StorageLevel none;
  none.set_replication(1);
  return none;
}

std::optional<Frame> CachedFrames::read(session::StatementContext& context, const proto::Relation& relation,
                                        const Plan& plan) {
  Entry* entry = find(relation);
  if (entry == nullptr || entry->frame.columns.empty()) return std::nullopt;
  if (!entry->rows->isCurrent()) {
    const auto restore = [outer = std::exchange(renewed_, entry->rows)](CachedFrames* self) {
      self->renewed_ = outer;
    };
    const std::unique_ptr<CachedFrames, decltype(restore)> guard(this, restore);
    keep(context, *entry, plan);
  }

  // Each use has ids of its own, under which the columns of earlier steps can still be named.
  Frame frame{context.session.cache().read(*entry->rows), entry->frame.columns, {}, entry->frame.origins};
  std::map<dialect::ColumnId, dialect::ColumnId> ids;
  for (size_t i = 0; i < frame.columns.size(); ++i) {
    const dialect::ColumnId id = frame.plan->output[i].id;
    if (entry->frame.neverNull.contains(frame.columns[i].id)) frame.neverNull.insert(id);
    ids[std::exchange(frame.columns[i].id, id)] = id;
  }
  for (Frame::Origin& origin : frame.origins) {
    Columns columns = *origin.columns;
    for (dialect::ScopeColumn& column : columns) {
      if (ids.contains(column.id)) column.id = ids.at(column.id);
    }
    origin.columns = std::make_shared<const Columns>(std::move(columns));
  }
  return frame;
}

}  // namespace sandur::connect
