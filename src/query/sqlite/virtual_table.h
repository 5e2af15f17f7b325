// Relations as SQLite's virtual tables. This folder is compiled twice: for our own SQLite, and into the
// extension, where every call goes to the SQLite of the program that loads it.
#pragma once

#include <exception>

#include <sqlite3ext.h>

#include "query/row_cursor.h"

SQLITE_EXTENSION_INIT3

namespace edgemill::query {

struct Host {
  // Takes the arguments of CREATE VIRTUAL TABLE t USING edgemill(...).
  std::function<std::shared_ptr<Relation>(const std::vector<std::string>& arguments)> open;
  Workplace workplace;
  bool pushes_down = true;
  bool takes_lists = true;     // SQLite does not tell the collation of an IN (SELECT ... COLLATE ...)
  std::exception_ptr failure;  // behind the latest error that SQLite was given
};

// The host must outlive the connection. Returns SQLite's code.
int add_module(sqlite3* connection, Host& host);

// Valid for as long as SQLite's value is.
Value from_sqlite(sqlite3_value* value);

}  // namespace edgemill::query
