#include <CLI/CLI.hpp>
#include <csignal>
#include <functional>

#include "base/did_you_mean.h"
#include "base/error.h"
#include "cli/command_secrets.h"
#include "cli/demo_command.h"
#include "cli/import_command.h"
#include "cli/input.h"
#include "cli/model_command.h"
#include "cli/notebook_command.h"
#include "cli/report_command.h"
#include "cli/serve_command.h"
#include "cli/shortcut_command.h"
#include "cli/spark_conf_command.h"
#include "cli/sql_command.h"
#include "formats/files/import_options.h"
#include "session/settings/properties.h"
#include "session/settings/setting_registry.h"

namespace sandur::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;

// This folder is the command line. Each NAME_command.cc runs one command on a Session, and output.h prints
// its rows. This file has every command's flags: CLI11 compiles slowly, so no other file includes it.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "sandur " SANDUR_VERSION);
    app_.require_subcommand(1);
    addSql();
    addRun();
    addCheck();
    addImport();
    addShortcut();
    addServe();
    addModel();
    addSparkConf();
    addReport();
    addDemo();
  }

  int run(int argc, char** argv) {
    argv_ = argv;
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return app_.exit(error);
      const auto unknown = app_.remaining(true);
      printNotice(app_.help());
      // What follows a '=', or a --conf that lacks one, may be a secret.
      const bool stray = !unknown.empty() && dynamic_cast<const CLI::ValidationError*>(&error) == nullptr;
      const std::string word = stray ? split(unknown[0], '=').front() : "";
      printError(stray ? fmt::format("'{}' was not expected here{}", word, didYouMean(word, expectedWords()))
                       : error.what());
      return kWrongCall;
    }
    if (!app_.got_subcommand("serve")) hideSecrets(argv);  // which has yet to hand them over
    SessionOptions options = sessionOptions();
    if (app_.got_subcommand("check")) handOverNotebooks("check", options, notebook_);
    if (app_.got_subcommand("run")) {
      // The notebook's own default lakehouse then counts, if it is attached.
      if (app_.get_subcommand("run")->count("--lakehouse") == 0) options.lakehouse = "";
      handOverNotebooks("run", options, notebook_);
    }
    if (app_.got_subcommand("spark-conf") || !sql_.master.empty()) {
      sql_.settings = sparkConf_.settings = options.settings;
      options.settings = session::besideSpark(std::move(options.settings));
    }
    Session session(std::move(options));
    return action_(session);
  }

 private:
  using Action = std::function<int(Session&)>;
  using Choices = std::vector<std::string>;

  // The commands and flags of the command that was reached.
  Choices expectedWords() const {
    const CLI::App* command = &app_;
    while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
    Choices words;
    for (const CLI::App* below : command->get_subcommands({})) words.push_back(below->get_name());
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
    }
    return words;
  }

  CLI::App& addCommand(CLI::App& parent, const std::string& name, const std::string& summary,
                       const std::string& example, const Action& action) {
    CLI::App& command = *parent.add_subcommand(name, summary);
    command.footer("Example: sandur " + example);
    command.callback([this, action] { action_ = action; });
    const auto add = [&](const char* flag, auto& value, const char* type, const char* help) {
      return command.add_option(flag, value, help)->type_name(type)->group("Common options");
    };
    add("--lakehouse", lakehouse_, "LOCATION", "A folder, or an abfss:// or s3:// address; else this folder")
        ->envname("SANDUR_LAKEHOUSE")
        ->check([](const std::string& text) { return std::string(text.empty() ? "it is empty" : ""); });
    addPairs(command, "--conf", conf_, "KEY=VALUE", "A Spark property")->group("Common options");
    add("--properties-file", propertiesFile_, "FILE", "Spark properties, as in spark-defaults.conf");
    return command;
  }

  static CLI::Option* addPairs(CLI::App& command, const std::string& flag, std::vector<std::string>& pairs,
                               const std::string& form, const std::string& help) {
    return command.add_option(flag, pairs, help + "; may be repeated")
        ->type_name(form)
        ->allow_extra_args(false)
        ->check([form](const std::string& text) {
          return text.find('=') == std::string::npos || text[0] == '=' ? "write " + form : std::string();
        });
  }

  static CLI::Option* addChoice(CLI::App& command, const std::string& flag, std::string& value,
                                const Choices& choices, const std::string& help) {
    return command.add_option(flag, value, help)->type_name("")->check(CLI::IsMember(choices));
  }

  CLI::App& withFormat(CLI::App& command) {
    addChoice(command, "--format", format_, {"table", "csv", "spreadsheet", "jsonl", "spark-sql"},
              "table by default; spreadsheet is CSV in which no cell is a formula");
    return command;
  }

  Format format() const {
    if (format_ == "csv") return Format::kCsv;
    if (format_ == "spark-sql") return Format::kSparkShell;
    if (format_ == "spreadsheet") return Format::kSpreadsheetCsv;
    return format_ == "jsonl" ? Format::kJsonl : Format::kTable;
  }

  void addSql() {
    auto& command = withFormat(addCommand(app_, "sql", "Run Spark SQL from an argument, a file or a shell",
                                          "sql -e 'SELECT count(*) FROM orders'", [this](Session& session) {
                                            return runSql(session, sql_, format());
                                          }));
    auto* text = command.add_option_function<std::string>(
        "-e", [this](const std::string& value) { sql_.text = value; }, "Statements, between semicolons");
    auto* file = command.add_option_function<std::string>(
        "-f", [this](const std::string& value) { sql_.file = value; }, "A script");
    text->type_name("SQL");
    file->type_name("FILE")->excludes(text);
    command
        .add_option("--master", sql_.master,
                    "Run on Apache Spark: spark://HOST:PORT, yarn, k8s://... or local[N]")
        ->type_name("URL");
  }

  void addRun() {
    auto& command = addCommand(app_, "run", "Run a notebook", "run load.ipynb --param day=2025-01-31", {});
    command
        .add_option_function<std::string>(
            "NOTEBOOK", [this](const std::string& path) { notebook_.notebooks = {path}; },
            "An .ipynb, .py or .sql file, or Fabric's NAME.Notebook folder")
        ->required();
    addPairs(command, "-p,--param", notebook_.parameters, "NAME=VALUE",
             "A parameter, of the type of its default; NAME:=JSON gives any type");
    command.add_option("-o,--output", notebook_.output, "Write a copy with each cell's output")
        ->type_name("COPY.ipynb");
    addPairs(command, "--attach", notebook_.attached, "NAME=LOCATION", "Another lakehouse");
    addPairs(command, "--map", notebook_.mapped, "ADDRESS=FOLDER", "A folder that stands in for an address");
    command
        .add_option("--allow", notebook_.allowed,
                    "Another location that Spark code may reach; may be repeated")
        ->type_name("LOCATION")
        ->allow_extra_args(false);
    command
        .add_option("--master", notebook_.master,
                    "Run on Apache Spark: spark://HOST:PORT, yarn, k8s://... or local[N]")
        ->type_name("URL");
    command.add_flag("--quiet", notebook_.quiet, "Show no progress");
  }

  void addCheck() {
    app_.add_subcommand("check", "List what in a notebook would need Apache Spark; nothing is run")
        ->footer("Example: sandur check workspace/*.Notebook")
        ->add_option("NOTEBOOK", notebook_.notebooks, "Notebooks, or folders to search for them")
        ->required();
  }

  void addImport() {
    using Mode = session::Import::Mode;
    auto& command =
        addCommand(app_, "import", "Load CSV, JSON, Parquet or Excel files into a table, in one commit",
                   "import orders.csv --table orders --mode append", [this](Session& session) {
                     if (importMode_ == "append") import_.mode = Mode::kAppend;
                     if (importMode_ == "overwrite") import_.mode = Mode::kOverwrite;
                     return runImport(session, import_);
                   });
    command.add_option("FILE", import_.files, "Files or folders, all of one format")->required();
    command.add_option("--table", import_.table, "The table to load")->type_name("NAME")->required();
    addChoice(command, "--mode", importMode_, {"create", "append", "overwrite"}, "create by default");
    addChoice(command, "--table-format", import_.tableFormat, {"delta", "iceberg"},
              "Of a new table; by default that of spark.sql.sources.default");
    addChoice(command, "--file-format", import_.fileFormat, {"csv", "json", "parquet", "xlsx"},
              "For files whose names do not tell it");
    for (const auto& option : files::kTextOptions) {
      const auto set = [this, &option](const std::string& value) {
        import_.readerOptions[toLower(option.key)] = value;
      };
      command.add_option_function<std::string>(std::string(option.flag), set, std::string(option.help))
          ->type_name(std::string(option.argument))
          ->group("Reading text files and workbooks");
    }
  }

  void addShortcut() {
    auto& group =
        *app_.add_subcommand("shortcut", "Show Iceberg tables as Delta Lake tables, and the reverse");
    group.require_subcommand(1);
    addShortcutCreate(group);

    auto& sync =
        withFormat(addCommand(group, "sync", "Bring shortcuts up to date", "shortcut sync --watch",
                              [this](Session& s) { return runShortcutSync(s, names_, watch_, format()); }));
    sync.add_option("NAME", names_, "The shortcuts; all by default");
    sync.add_flag("--watch", watch_, "Keep following new commits until Ctrl-C");

    auto& verify = withFormat(addCommand(
        group, "verify", "Compare the rows on the two sides", "shortcut verify orders --all-versions",
        [this](Session& s) { return runShortcutVerify(s, names_, allVersions_, format()); }));
    verify.add_option("NAME", names_, "The shortcuts; all by default");
    verify.add_flag("--all-versions", allVersions_, "Every version, not only the latest");

    withFormat(addCommand(group, "list", "List the shortcuts and their state", "shortcut list",
                          [this](Session& s) { return runShortcutList(s, format()); }));
    withFormat(addCommand(group, "history", "List a shortcut's versions", "shortcut history orders",
                          [this](Session& s) { return runShortcutHistory(s, name_, format()); }))
        .add_option("NAME", name_, "The shortcut")
        ->required();
    auto& automatic =
        withFormat(addCommand(group, "auto", "Give each table that is written a shortcut", "shortcut auto on",
                              [this](Session& s) { return runShortcutAuto(s, name_, format()); }));
    addChoice(automatic, "CHOICE", name_, {"on", "off"},
              "Kept with the lakehouse; without one, it tells which holds");
    addCommand(group, "drop", "Remove a shortcut; its source stays", "shortcut drop orders",
               [this](Session& s) { return runShortcutDrop(s, name_); })
        .add_option("NAME", name_, "The shortcut")
        ->required();
  }

  void addShortcutCreate(CLI::App& group) {
    auto& command = withFormat(addCommand(
        group, "create", "Make a shortcut, with the table's whole history", "shortcut create sales.orders",
        [this](Session& s) { return runShortcutCreate(s, create_, format()); }));
    command.add_option("TABLE_OR_PATH", create_.source, "A table of either format, a namespace or a path")
        ->required();
    command.add_option("--name", create_.name, "NAME or SCHEMA.NAME; the table's by default");
    addChoice(command, "--layout", create_.layout, {"linked", "absolute", "in-place", "relative"},
              "Where the Delta log lives; linked on a local disk, relative on OneLake, else absolute");
    addChoice(command, "--column-mapping", create_.columnMapping, {"auto", "name", "id", "none"},
              "How Delta readers find columns; auto maps by name once that is needed");
    addChoice(
        command, "--deletes", create_.deletes, {"vectors", "rewrite", "positions", "puffin"},
        "How deleted rows are shown: in Delta by vectors or rewrite, in Iceberg by positions or puffin");
    command.add_flag("--type-widening", create_.typeWidening,
                     "Declare widened columns instead of copying files");
    command.add_flag("--no-copy", create_.noCopy, "Refuse whatever would need a copy of a data file");
    command.add_flag("--no-write-guard", create_.noWriteGuard, "Do not lock out Delta writers and VACUUM");
  }

  void addServe() {
    auto& command = addCommand(app_, "serve", "Serve Spark Connect and an Iceberg REST catalog",
                               "serve --lakehouse sales",
                               [this](Session&) { return runServe(sessionOptions(), serve_, argv_); });
    command
        .add_option("--host", serve_.host,
                    "Where to listen; 127.0.0.1 by default, and any other needs a token")
        ->type_name("ADDRESS");
    command.add_option("--connect-port", serve_.connectPort, "15002 by default; 0 takes a free one")
        ->type_name("PORT")
        ->check(CLI::Range(0, 65535));
    command.add_option("--rest-port", serve_.restPort, "8181 by default; 0 takes a free one")
        ->type_name("PORT")
        ->check(CLI::Range(0, 65535));
    command
        .add_option("--token", serve_.token,
                    "What clients must show; the variable keeps it out of process lists")
        ->type_name("TEXT")
        ->envname("SANDUR_TOKEN");
    auto* certificate =
        command.add_option("--tls-certificate", serve_.tlsCertificateFile, "The server's chain, in PEM")
            ->type_name("FILE");
    certificate->needs(command.add_option("--tls-key", serve_.tlsKeyFile, "Its private key")
                           ->type_name("FILE")
                           ->needs(certificate));
    command.add_option("--allow", serve_.allowed, "Another location that clients may reach; may be repeated")
        ->type_name("LOCATION")
        ->allow_extra_args(false);
    command.add_flag("--allow-python", serve_.allowPython,
                     "Run clients' Python functions, with all rights of this user");
    command.add_flag("--no-watch", serve_.noWatch, "Do not look for commits that others make in the folder");
    command.add_flag("--quiet", serve_.quiet, "Log no requests");
    command.add_flag("--until-end-of-input", serve_.untilEndOfInput, "Stop when standard input closes");
  }

  void addSparkConf() {
    auto& command = addCommand(
        app_, "spark-conf", "Print the properties with which Spark reaches the same tables",
        "spark-conf --rest-url http://127.0.0.1:8181", [this](Session& session) {
          return runSparkConf(session, sparkConf_, format_.empty() ? std::nullopt : std::optional(format()));
        });
    addChoice(command, "--format", format_, {"table", "csv", "jsonl"},
              "That of spark-defaults.conf by default");
    command.add_option("--rest-url", sparkConf_.restUrl, "Commit through the REST catalog of `sandur serve`")
        ->type_name("URL");
    command.add_flag("--beside-spark", sparkConf_.besideSpark)->group("");  // for the Python package
    command.add_option("--token", sparkConf_.token, "That server's token")
        ->type_name("TEXT")
        ->envname("SANDUR_TOKEN");
  }

  void addReport() {
    auto& command = addCommand(app_, "report", "Show a model's report in a browser, live or as one file",
                               "report model.yaml --serve",
                               [this](Session& session) { return runReport(session, report_); });
    command.add_option("MODEL", report_.model, "A model file, as `sandur model init` writes")->required();
    auto* serve = command.add_flag("--serve", report_.serve, "Serve a live page on 127.0.0.1");
    command.add_option("--port", report_.port, "8050 by default; 0 takes a free one")
        ->type_name("PORT")
        ->check(CLI::Range(0, 65535))
        ->needs(serve);
    command.add_option("-o,--output", report_.output, "Write a page that needs no server")
        ->type_name("PAGE.html")
        ->excludes(serve);
  }

  void addModel() {
    auto& group = *app_.add_subcommand("model", "Describe the Delta tables for reports");
    group.require_subcommand(1);
    auto& init =
        addCommand(group, "init", "Write a first model, with metrics and a report page",
                   "model init -o sales.yaml", [this](Session& s) { return runModelInit(s, model_); });
    init.add_option("TABLE", model_.tables, "Tables in Tables/; all by default");
    init.add_option("-o", model_.output, "Where to write; standard output by default")->type_name("FILE");
    init.add_flag("--force", model_.force, "Replace the file if it exists");

    auto& powerBi =
        addCommand(app_, "powerbi", "Write a model and its pages as a Power BI project",
                   "powerbi sales.yaml -o project", [this](Session& s) { return runPowerBi(s, model_); });
    powerBi.add_option("MODEL", model_.model, "A model file")->required();
    powerBi.add_option("-o", model_.output, "Where to write")->type_name("FOLDER")->required();
    powerBi.add_flag("--force", model_.force, "Replace a project of the same name");
  }

  void addDemo() {
    auto& command = addCommand(app_, "demo", "Run the walkthrough: two tables, their shortcuts and a report",
                               "demo", [this](Session&) {
                                 SessionOptions options = sessionOptions();
                                 if (app_.get_subcommand("demo")->count("--lakehouse") == 0)
                                   options.lakehouse = "";
                                 return runDemo(options, sql_.master);
                               });
    command.add_option("--master", sql_.master, "Run the statements on Apache Spark, as `sandur sql` does")
        ->type_name("URL");
    // The variable names a lakehouse that is in use.
    command.get_option("--lakehouse")->envname("")->description("A new temporary folder by default");
  }

  SessionOptions sessionOptions() const {
    SessionOptions options;
    options.lakehouse = lakehouse_;
    options.onNotice = printNotice;
    if (!propertiesFile_.empty()) {
      options.settings = session::parseProperties(readTextFile(propertiesFile_), propertiesFile_);
      options.barredFiles.push_back(propertiesFile_);
    }
    for (const auto& entry : conf_) {
      const size_t equals = entry.find('=');
      options.settings[entry.substr(0, equals)] = entry.substr(equals + 1);
    }
    return options;
  }

  CLI::App app_{
      "Delta Lake and Iceberg tables in a folder, Spark SQL on them, and shortcuts between the formats",
      "sandur"};
  Action action_;
  char** argv_ = nullptr;
  ServeOptions serve_;
  ModelOptions model_;
  ReportOptions report_;
  std::string lakehouse_ = ".";
  std::vector<std::string> conf_;
  std::string propertiesFile_;
  std::string format_;
  SqlOptions sql_;
  NotebookOptions notebook_;
  SparkConfOptions sparkConf_;
  session::Import import_;
  std::string importMode_;
  ShortcutCreateOptions create_;
  std::vector<std::string> names_;
  std::string name_;
  bool watch_ = false;
  bool allVersions_ = false;
};

}  // namespace
}  // namespace sandur::cli

int main(int argc, char** argv) {
  // A closed pipe or socket is seen where it is written to.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return sandur::cli::CommandLine().run(argc, argv);
  } catch (const sandur::Error& error) {
    sandur::cli::printError(error.what());
    return error.code() == sandur::ErrorCode::kInvalidArgument ? sandur::cli::kWrongCall
                                                               : sandur::cli::kFailed;
  } catch (const std::exception& error) {
    sandur::cli::printError(error.what());
    return sandur::cli::kFailed;
  }
}
