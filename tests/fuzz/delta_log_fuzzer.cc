// Takes its input as the one commit of a Delta table, and plans a scan of that table.
#include "formats/delta/deletion_vector.h"
#include "formats/delta/delta_scan.h"
#include "fuzzing.h"
#include "storage/local/local_store.h"

using namespace sandur;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  fuzz::mayRefuse([&] {
    const delta::Log log(storage::openLocalStore(), nullptr, "/t");
    const delta::Commit commit = delta::parseCommit(fuzz::bytesOf(data, size), "input");
    for (const delta::AddFile& file : commit.adds) {
      if (!file.deletionVector) continue;
      fuzz::mayRefuse([&] {
        const bool isInline = !delta::vectorLocation(log.table(), *file.deletionVector);
        if (isInline) delta::readVector(*log.store(), log.table(), *file.deletionVector);
      });
    }
    delta::Snapshot snapshot;
    snapshot.apply(commit);
    delta::requireReadable(snapshot.protocol(), log.table());
    const delta::DeltaScan scan(log, std::move(snapshot));
    for (const Field& field : scan.schema().fields) {
      if (!field.type.isNested()) scan.files({.op = Predicate::Op::kNotNull, .fieldId = field.id});
    }
  });
  return 0;
}
