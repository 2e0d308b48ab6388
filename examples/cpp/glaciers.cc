// Writes a table into the lakehouse that its argument names, and reads it back.
#include <sandur/session.h>

#include <iostream>

int main(int argc, char** argv) {
  try {
    sandur::Session session({.lakehouse = argc > 1 ? argv[1] : "."});
    session.sql("CREATE TABLE glaciers (id bigint, name string) USING iceberg");
    session.sql("INSERT INTO glaciers VALUES (1, 'Aletsch'), (2, 'Baltoro')");

    sandur::Result result = session.sql("SELECT id, name FROM glaciers ORDER BY id");
    for (std::vector<std::optional<std::string>> row; result.next(row);) {
      std::cout << row[0].value_or("NULL") << ' ' << row[1].value_or("NULL") << '\n';
    }
  } catch (const sandur::Error& error) {
    std::cerr << "Sandur says: " << error.what() << '\n';
    return 1;
  }
}
