#include "engine/dialect/functions/definition.h"
namespace sandur::dialect {
Family formattingFamily() { return {}; }
}
