#include "data/formats/readstat_child.hpp"

#include <readstat.h>

#include <algorithm>
#include <cstring>
#include <exception>

#include "data/formats/text_column.hpp"

namespace referee::data {
namespace {

// One pass of ReadStat over a file in memory. `State` is what the handlers fill.
template <class State>
class ReadstatPass {
 public:
  ReadstatPass(const ReadstatInput& input, State& state)
      : input_(input), state_(state), parser_(readstat_parser_init(), readstat_parser_free) {
    auto* parser = parser_.get();
    readstat_set_open_handler(parser, [](const char* /*path*/, void* /*pass*/) { return 0; });
    readstat_set_close_handler(parser, [](void* /*pass*/) { return 0; });
    readstat_set_update_handler(parser,
                                [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
    readstat_set_seek_handler(parser, [](readstat_off_t offset, readstat_io_flags_t whence, void* pass) {
      return static_cast<ReadstatPass*>(pass)->seek(offset, whence);
    });
    readstat_set_read_handler(parser, [](void* buffer, std::size_t size, void* pass) {
      return static_cast<ReadstatPass*>(pass)->read(buffer, size);
    });
    readstat_set_io_ctx(parser, this);
    // Stata's formats before 118 do not store their encoding.
    const std::string_view text(input.bytes.data(), input.bytes.size());
    if (input.file.encoding && input.file.get_extension() == ".dta" &&
        (!text.starts_with("<stata_dta>") || text.starts_with("<stata_dta><header><release>117")))
      readstat_set_file_character_encoding(parser, input.file.encoding->c_str());
  }

  [[nodiscard]] readstat_parser_t* get_parser() const { return parser_.get(); }
  static State& get_state(void* pass) { return static_cast<ReadstatPass*>(pass)->state_; }

  // Calls `update` on the state. An exception cannot cross ReadStat's C frames, so run() rethrows it.
  template <class Update>
  static int update_state(void* pass, const Update& update) noexcept {
    try {
      update(get_state(pass));
      return READSTAT_HANDLER_OK;
    } catch (...) {
      static_cast<ReadstatPass*>(pass)->exception_ = std::current_exception();
      return READSTAT_HANDLER_ABORT;
    }
  }

  // A handler may end the pass early by returning READSTAT_HANDLER_ABORT.
  void run() {
    const std::string extension = input_.file.get_extension();
    const auto parse = extension == ".dta"        ? readstat_parse_dta
                       : extension == ".por"      ? readstat_parse_por
                       : extension == ".xpt"      ? readstat_parse_xport
                       : extension == ".sas7bdat" ? readstat_parse_sas7bdat
                                                  : readstat_parse_sav;
    const readstat_error_t status = parse(parser_.get(), "", this);
    if (exception_) std::rethrow_exception(exception_);
    if (status != READSTAT_OK && status != READSTAT_ERROR_USER_ABORT)
      throw make_malformed_file_error(input_.file.name, readstat_error_message(status));
  }

 private:
  readstat_off_t seek(readstat_off_t offset, readstat_io_flags_t whence) {
    const auto size = static_cast<readstat_off_t>(input_.bytes.size());
    offset += whence == READSTAT_SEEK_SET   ? 0
              : whence == READSTAT_SEEK_END ? size
                                            : static_cast<readstat_off_t>(offset_);
    if (offset < 0 || offset > size) return -1;
    offset_ = static_cast<std::size_t>(offset);
    return offset;
  }

  ssize_t read(void* buffer, std::size_t size) {
    size = std::min(size, input_.bytes.size() - offset_);
    std::memcpy(buffer, input_.bytes.data() + std::exchange(offset_, offset_ + size), size);
    return static_cast<ssize_t>(size);
  }

  const ReadstatInput& input_;
  State& state_;
  std::unique_ptr<readstat_parser_t, void (*)(readstat_parser_t*)> parser_;
  std::size_t offset_ = 0;
  std::exception_ptr exception_;
};

struct DictionaryLists {
  double row_count = 0;
  std::vector<std::string> names;
  std::vector<std::string> types;
  std::vector<std::string> variable_label_sets;
  std::vector<std::string> label_sets;
  std::vector<std::string> labels;
  std::vector<double> labelled_values;
};

// Collects ReadStat's row-major values into column-major blocks, and sends each block when it is full.
class RowBlockSender {
 public:
  RowBlockSender(std::span<const std::size_t> column_indexes, std::size_t row_count,
                 const MessageWriter& writer)
      : texts(column_indexes.size()),
        writer_(writer),
        row_count_(row_count),
        stride_(std::min(kRowsPerMessage, row_count)),
        block_row_count_(stride_),
        pending_value_count_(stride_ * texts.size()),
        slots_(column_indexes.back() + 1, kNotSelected),
        block_(pending_value_count_) {
    for (std::size_t slot = 0; slot < column_indexes.size(); ++slot) slots_[column_indexes[slot]] = slot;
  }

  [[nodiscard]] bool is_selected(std::size_t index) const {
    return index < slots_.size() && slots_[index] != kNotSelected;
  }
  [[nodiscard]] bool is_complete() const { return first_row_ == row_count_; }

  void add_value(std::size_t row, readstat_variable_t* variable, const readstat_value_t& value) {
    const auto index = static_cast<std::size_t>(variable->index);
    if (row - first_row_ >= block_row_count_ || !is_selected(index)) return;
    const std::size_t slot = slots_[index];
    double& target = block_[(slot * stride_) + row - first_row_];
    // SPSS variables can declare user-defined missing values.
    const bool is_missing = value.is_system_missing != 0 || value.is_tagged_missing != 0 ||
                            (variable->missingness.missing_ranges_count > 0 &&
                             readstat_value_is_defined_missing(value, variable) != 0);
    if (value.type == READSTAT_TYPE_STRING || value.type == READSTAT_TYPE_STRING_REF) {
      target = texts[slot].intern_string(
          is_missing || value.v.string_value == nullptr ? "" : value.v.string_value);
    } else {
      target = is_missing                           ? kMissing
               : value.type == READSTAT_TYPE_DOUBLE ? value.v.double_value
                                                    : readstat_double_value(value);
    }
    if (--pending_value_count_ == 0) send_block();
  }

  std::vector<StringDictionary> texts;  // for each selected column

 private:
  static constexpr std::size_t kNotSelected = SIZE_MAX;

  void send_block() {
    for (std::size_t slot = 0; slot < texts.size(); ++slot)
      writer_.send_numbers(std::span(block_).subspan(slot * stride_, block_row_count_));
    first_row_ += block_row_count_;
    block_row_count_ = std::min(stride_, row_count_ - first_row_);
    pending_value_count_ = block_row_count_ * texts.size();
  }

  const MessageWriter& writer_;
  std::size_t row_count_;
  std::size_t stride_;
  std::size_t first_row_ = 0;  // of the current block
  std::size_t block_row_count_;
  std::size_t pending_value_count_;
  std::vector<std::size_t> slots_;  // by variable index, its position among the selected columns
  std::vector<double> block_;
};

}  // namespace

void send_file_encoding(const ReadstatInput& input, const MessageWriter& writer) {
  using Pass = ReadstatPass<std::string>;
  std::string encoding;
  Pass pass(input, encoding);
  readstat_set_handler_character_encoding(pass.get_parser(), nullptr);
  readstat_set_metadata_handler(pass.get_parser(), [](readstat_metadata_t* metadata, void* context) -> int {
    if (const char* name = readstat_get_file_encoding(metadata))
      Pass::update_state(context, [&](std::string& state) { state = name; });
    return READSTAT_HANDLER_ABORT;
  });
  pass.run();
  writer.send_bytes(encoding);
}

void send_dictionary(const ReadstatInput& input, const MessageWriter& writer) {
  using Pass = ReadstatPass<DictionaryLists>;
  DictionaryLists lists;
  Pass pass(input, lists);
  readstat_set_variable_handler(pass.get_parser(), [](int /*index*/, readstat_variable_t* variable,
                                                      const char* label_set, void* context) {
    return Pass::update_state(context, [&](DictionaryLists& state) {
      const char* name = readstat_variable_get_name(variable);
      state.names.emplace_back(name != nullptr ? name : "");
      state.types.emplace_back(
          readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING ? "text" : "number");
      state.variable_label_sets.emplace_back(label_set != nullptr ? label_set : "");
    });
  });
  readstat_set_value_label_handler(
      pass.get_parser(), [](const char* label_set, readstat_value_t value, const char* label, void* context) {
        return Pass::update_state(context, [&](DictionaryLists& state) {
          if (readstat_value_type_class(value) != READSTAT_TYPE_CLASS_NUMERIC ||
              readstat_value_is_missing(value, nullptr) != 0)
            return;
          state.label_sets.emplace_back(label_set);
          state.labels.emplace_back(label);
          state.labelled_values.push_back(readstat_double_value(value));
        });
      });
  // The portable formats do not store a row count.
  if (input.file.get_extension() == ".por" || input.file.get_extension() == ".xpt") {
    readstat_set_value_handler(
        pass.get_parser(),
        [](int row, readstat_variable_t* /*variable*/, readstat_value_t /*value*/, void* context) -> int {
          Pass::get_state(context).row_count = row + 1.0;
          return READSTAT_HANDLER_OK;
        });
  } else {
    readstat_set_metadata_handler(pass.get_parser(), [](readstat_metadata_t* metadata, void* context) -> int {
      Pass::get_state(context).row_count = readstat_get_row_count(metadata);
      return READSTAT_HANDLER_OK;
    });
  }
  pass.run();
  writer.send_numbers({&lists.row_count, 1});
  for (const auto* list :
       {&lists.names, &lists.types, &lists.variable_label_sets, &lists.label_sets, &lists.labels})
    writer.send_strings(*list);
  writer.send_numbers(lists.labelled_values);
}

void send_rows(const ReadstatInput& input, std::span<const std::size_t> column_indexes, std::size_t first_row,
               std::size_t row_count, const MessageWriter& writer) {
  using Pass = ReadstatPass<RowBlockSender>;
  RowBlockSender sender(column_indexes, row_count, writer);
  Pass pass(input, sender);
  readstat_set_row_offset(pass.get_parser(), static_cast<long>(first_row));
  readstat_set_row_limit(pass.get_parser(), static_cast<long>(row_count));
  readstat_set_variable_handler(
      pass.get_parser(),
      [](int index, readstat_variable_t* /*variable*/, const char* /*label_set*/, void* context) -> int {
        return Pass::get_state(context).is_selected(static_cast<std::size_t>(index))
                   ? READSTAT_HANDLER_OK
                   : READSTAT_HANDLER_SKIP_VARIABLE;
      });
  readstat_set_value_handler(
      pass.get_parser(), [](int row, readstat_variable_t* variable, readstat_value_t value, void* context) {
        return Pass::update_state(context, [&](RowBlockSender& state) {
          state.add_value(static_cast<std::size_t>(row), variable, value);
        });
      });
  pass.run();
  if (!sender.is_complete())
    throw make_malformed_file_error(
        input.file.name, fmt::format("it has fewer rows than its header states: it ends before row {}",
                                     first_row + row_count));
  for (const StringDictionary& dictionary : sender.texts) writer.send_strings(dictionary.strings);
}

}  // namespace referee::data
