#pragma once

#include <map>
#include <string>

#include "base/ids.h"
#include "dialect/draws.h"
#include "serve/connect/plan/cached_frames.h"
#include "serve/connect/plan/call_sites.h"
#include "serve/connect/plan/expressions.h"
#include "serve/connect/plan/held.h"
#include "serve/connect/plan/outlines.h"
#include "serve/connect/plan/read.h"

namespace sandur::connect {

// What planning keeps for one session.
struct PlannerState {
  std::map<std::string, std::string> artifacts;  // data that the client has uploaded, by name
  FileReads reads;
  CachedFrames cached;
  Holdings held;
  Outlines outlines;
  CallSites callSites;
  std::map<std::string, session::Views> batchViews;  // those that a foreachBatch sees, by the id of its run
  const int64_t salt = randomId();                   // with a step's plan id, the seed of its random values

  // For one statement.
  struct {
    bool starsAreAmbiguous = false;  // whether * may be a df["*"]
    bool isOfOtherSession = false;   // it plans a global view that another session made
    bool failed = false;             // in some step
    bool readsStream = false;
    bool placesErrors = false;  // in their query contexts, which a client logs
    bool collects = false;      // the rows of the DataFrame go to the client
    int cachedReads = 0;
    int narrowedDistincts = 0;              // steps of dropDuplicates that let dropped columns go
    std::vector<const Frame*> outerFrames;  // of the subqueries that the step is in, the innermost last
    dialect::Seeder seeder;
    std::vector<const proto::Relation*> path;  // from the top to the step that is being planned
    int levels = 0;                            // of the deepest input of that step, above any stored rows
    size_t plannedColumns = 0;
    dialect::PlanPtr lastPlan;        // of the step that was finished last
    std::optional<int> outlinesRead;  // unless set, it reads none
    std::map<std::string, dialect::RelationPtr, std::less<>> localTables;  // by their data
    std::map<std::string, dialect::PlanPtr> observations;                  // by name
    std::map<std::string, dialect::RelationPtr>* streamSources = nullptr;  // if it plans a running stream
  } statement;
};

// Turns relations into frames, within the current statement of a session. Copies are cheap.
struct Planner {
  session::StatementContext& context;
  PlannerState& state;
  bool readsCached = true;
  bool keepsDropped = false;  // even where that takes time

  Frame plan(const proto::Relation& relation) const;
  // For its columns alone, when sandur.spark() makes the DataFrame. An input may be only the plan id of one
  // that was outlined before. It pins the names of a source.
  Frame outline(const proto::Relation& relation) const;
  void cache(const proto::Relation& relation, const proto::StorageLevel& level) const;
  // A view that plans the relation anew at each use.
  session::View viewOf(std::string name, const proto::Relation& relation) const;
};

// What follows each step: its draws get their seeds, and later steps can name its columns.
void finishStep(const Planner& planner, const proto::Relation& step, Frame& frame);
void addOrigin(Frame& frame, const proto::Relation& step, std::shared_ptr<const Columns> columns);

// Gives a session some views for the length of one statement.
class PassingViews {
 public:
  explicit PassingViews(session::StatementContext& context) : context_(context) {}
  PassingViews(const PassingViews&) = delete;
  ~PassingViews();

  void add(session::View view);

 private:
  session::StatementContext& context_;
  std::map<std::string, std::optional<session::View>> hidden_;
};

// In sources.cc.
Frame planStep(const Planner& planner, const proto::LocalRelation& local);
Frame planStep(const Planner& planner, const proto::CachedLocalRelation& cached);
Frame planStep(const Planner& planner, const proto::ChunkedCachedLocalRelation& cached);
Frame planStep(const Planner& planner, const proto::Range& range);
Frame planStep(const Planner& planner, const proto::SQL& sql);
Frame planStep(const Planner& planner, const proto::WithRelations& with);
// With its parameters bound.
sql::Statement statementOf(session::StatementContext& context, const proto::SQL& sql);
void addReferences(const Planner& planner, const proto::WithRelations& with, PassingViews& views);

// In catalog_functions.cc.
Frame planStep(const Planner& planner, const proto::ListFunctions& call);
Frame planStep(const Planner& planner, const proto::GetFunction& call);
Frame planStep(const Planner& planner, const proto::FunctionExists& call);

// In parse.cc.
Frame planStep(const Planner& planner, const proto::Parse& parse);

// In column_steps.cc.
Frame planStep(const Planner& planner, const proto::Project& project);
Frame planStep(const Planner& planner, const proto::WithColumns& with);
Frame planStep(const Planner& planner, const proto::WithColumnsRenamed& rename);
Frame planStep(const Planner& planner, const proto::ToDF& rename);
Frame planStep(const Planner& planner, const proto::ToSchema& to);
Frame planStep(const Planner& planner, const proto::Drop& drop);
Frame planStep(const Planner& planner, const proto::SubqueryAlias& alias);
Frame withColumns(const Planner& planner, const proto::WithColumns& with, const Frame& input);
// Gives the alias's metadata, if it has any, to the column that it has made.
void applyMetadata(const proto::Expression::Alias& alias, Frame& frame);

// In row_steps.cc.
Frame planStep(const Planner& planner, const proto::Filter& filter);
Frame planStep(const Planner& planner, const proto::Sort& sort);
Frame planStep(const Planner& planner, const proto::Limit& limit);
Frame planStep(const Planner& planner, const proto::Offset& offset);
Frame planStep(const Planner& planner, const proto::Tail& tail);
Frame planStep(const Planner& planner, const proto::Deduplicate& deduplicate);

// In samples.cc. `seed` is for a step that has none.
Frame planStep(const Planner& planner, const proto::Sample& sample, int64_t seed);
Frame planStep(const Planner& planner, const proto::StatSampleBy& sample, int64_t seed);

// In partitions.cc.
Frame planStep(const Planner& planner, const proto::Repartition& repartition);
Frame planStep(const Planner& planner, const proto::RepartitionByExpression& repartition);

// In observations.cc.
Frame planStep(const Planner& planner, const proto::CollectMetrics& collect);

// In combinations.cc.
Frame planStep(const Planner& planner, const proto::Join& join);
// `node` lacks its inputs and its condition, which may be null.
Frame joined(const Planner& planner, sql::Join node, const Frame& left, const Frame& right,
             const proto::Expression* condition);
Frame planStep(const Planner& planner, const proto::SetOperation& operation);
Frame combine(session::StatementContext& context, const proto::SetOperation& operation, Frame left,
              Frame right);

// In subqueries.cc.
Frame planStep(const Planner& planner, const proto::LateralJoin& join);
Frame planStep(const Planner& planner, const proto::UnresolvedTableValuedFunction& function);
// df.scalar(), df.exists() or column.isin(df), in an expression over `outer`, which may be null.
sql::ExprPtr subqueryOf(const Planner& planner, const proto::SubqueryExpression& subquery, const Frame* outer,
                        std::vector<sql::ExprPtr> values);

// In transpose.cc.
Frame planStep(const Planner& planner, const proto::Transpose& transpose);

// In aggregates.cc.
Frame planStep(const Planner& planner, const proto::Aggregate& aggregate);
Frame planStep(const Planner& planner, const proto::Unpivot& unpivot);
Frame planStep(const Planner& planner, const proto::StatCrosstab& crosstab);

// In python_steps.cc.
Frame planStep(const Planner& planner, const proto::MapPartitions& map);
Frame planStep(const Planner& planner, const proto::GroupMap& map);
Frame planStep(const Planner& planner, const proto::ApplyInPandasWithState& apply);
Frame planStep(const Planner& planner, const proto::CoGroupMap& map);
// Empty unless the right side is a Python UDTF.
std::optional<Frame> planLateralTableFunction(const Planner& planner, const proto::LateralJoin& join);
// How many partitions the user has asked the rows to be in, or 0. One is also right where Spark would keep
// rows together, or in order.
int64_t partitionsAskedFor(const proto::Relation& relation);
Frame planStep(const Planner& planner, const proto::CommonInlineUserDefinedTableFunction& function);

// In missing_values.cc.
Frame planStep(const Planner& planner, const proto::NAFill& fill);
Frame planStep(const Planner& planner, const proto::NADrop& drop);
Frame planStep(const Planner& planner, const proto::NAReplace& replace);

// In statistics.cc.
Frame planStep(const Planner& planner, const proto::StatDescribe& describe);
Frame planStep(const Planner& planner, const proto::StatSummary& summary);
Frame planStep(const Planner& planner, const proto::StatCov& cov);
Frame planStep(const Planner& planner, const proto::StatCorr& corr);
Frame planStep(const Planner& planner, const proto::StatApproxQuantile& quantile);
Frame planStep(const Planner& planner, const proto::StatFreqItems& frequent);

// In stream_steps.cc.
Frame planStream(const Planner& planner, const proto::Read& read);
Frame planStep(const Planner& planner, const proto::WithWatermark& watermark);

// In show.cc.
std::string showText(session::StatementContext& context, const Frame& input, const proto::ShowString& show);
Frame planStep(const Planner& planner, const proto::ShowString& show);
Frame planStep(const Planner& planner, const proto::HtmlString& show);

// In catalog.cc.
Frame planStep(const Planner& planner, const proto::Catalog& call);

// With keys in lower case.
Properties optionsOf(const google::protobuf::Map<std::string, std::string>& options);

// A frame of one row and one column.
Frame frameOfValue(std::string name, Value value, TypeKind kind);

}  // namespace sandur::connect
