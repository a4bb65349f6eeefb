// Gives Python a column, for columns.py.
#include <anywarp/json.cuh>

namespace json = anywarp::json;

extern "C" void export_column(const char* text, const char* pointer, char type, ArrowSchema* schema,
                              ArrowArray* array) {
  const json::document parsed = json::parser().parse(text);
  if (type == 'i') json::export_arrow(json::extract<std::int64_t>(parsed, pointer), schema, array);
  if (type == 'd') json::export_arrow(json::extract<double>(parsed, pointer), schema, array);
  if (type == 'b') json::export_arrow(json::extract<bool>(parsed, pointer), schema, array);
  if (type == 's') json::export_arrow(json::extract<std::string>(parsed, pointer), schema, array);
}
