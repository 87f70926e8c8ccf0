#pragma once

#include "analysis/analyze.hpp"

namespace lint::lsp {

/// A buffer that the editor has open, and what is known about it.
class Document {
public:
    Document(std::string uri, std::string path, std::string text);

    const std::string& uri() const { return uri_; }
    const SourceFile& source() const { return source_; }
    /// Replaces the bytes of `span`.
    void edit(Span span, std::string_view text);

    /// The offset at which the last edit began.
    std::uint32_t lastEdit() const { return lastEdit_; }

    /// Takes the analysis of the current text.
    void adopt(analysis::Analysis fresh);
    const analysis::Analysis& analysis() const { return analysis_; }

    /// The last network that could be read. Its spans follow the edits, and are nowhere once their text is gone.
    const analysis::Model& model() const { return model_; }
    bool modelIsCurrent() const { return modelIsCurrent_; }
    /// The file of a span in `model()`.
    const SourceFile& fileOf(Span span) const { return span.file == 0 ? source_ : modelSources_[span.file]; }
    std::string_view textOf(Span span) const;
    /// Null where the model has no such layer.
    const analysis::LayerInfo* layer(std::string_view name) const;

private:
    std::string uri_;
    SourceFile source_;
    analysis::Analysis analysis_;
    analysis::Model model_;
    SourceSet modelSources_;
    std::map<std::string, std::size_t, std::less<>> layerIndex_;
    bool modelIsCurrent_ = false;
    std::uint32_t lastEdit_ = 0;
};

/// The name by which the other layers of its net know a layer.
std::string_view localName(const analysis::LayerInfo& layer);

/// Whether a cursor is in the span, or at one of its ends.
inline bool touches(Span span, std::uint32_t offset) {
    return span.contains({0, offset, offset});
}

} // namespace lint::lsp
