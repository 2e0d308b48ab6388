#include "engine/dialect/functions/definition.h"
namespace sandur::dialect {
Family encodingFamily() { return {}; }
}
