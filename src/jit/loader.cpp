#include "jit/loader.h"

#include <fmt/format.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/ExecutionEngine/JITEventListener.h>
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/ExecutionEngine/Orc/RTDyldObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ObjectFile.h>

#include <atomic>
#include <stdexcept>

#include "abi/waiting.h"
#include "jit/machine.h"
#include "jit/pipeline.h"
#include "ptx/error.h"

namespace anywarp::jit {

using namespace llvm;

namespace {

void check(Error error) {
  if (error) throw std::runtime_error("cannot load a kernel: " + toString(std::move(error)));
}

template <class T>
T checked(Expected<T> value) {
  check(value.takeError());
  return std::forward<T>(*value);
}

orc::LLJIT& linker() {
  // Never destroyed: kernels may run while the process exits.
  static orc::LLJIT& instance = *[] {
    Machine::host();
    return checked(orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create())
        .release();
  }();
  return instance;
}

/// Tells gdb of each object, through its JIT interface.
orc::LLJIT& debug_linker() {
  const auto announcing_layer = [](orc::ExecutionSession& session) {
    auto layer = std::make_unique<orc::RTDyldObjectLinkingLayer>(session, [](const MemoryBuffer&) {
      return std::make_unique<SectionMemoryManager>(nullptr, /*ReserveAlloc=*/true);
    });
    layer->registerJITEventListener(*JITEventListener::createGDBRegistrationListener());
    return layer;
  };
  static orc::LLJIT& instance = *checked(orc::LLJITBuilder()
                                             .setPlatformSetUp(orc::setUpInactivePlatform)
                                             .setObjectLinkingLayerCreator(announcing_layer)
                                             .create())
                                     .release();
  return instance;
}

std::unique_ptr<object::ObjectFile> parse(const std::string& bytes) {
  return checked(object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "kernel")));
}

orc::SymbolMap imports_of(orc::LLJIT& jit, const std::string& bytes, const std::string& kernel,
                          const Services& services) {
  orc::SymbolMap imports;
  const auto import = [&](StringRef name, const void* address) {
    imports[jit.mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                          JITSymbolFlags::Exported};
  };
  for (const char* name : {abi::kReleaseAll, abi::kReleaseCollectives})
    import(name, services.at(name));
  const auto file = parse(bytes);
  for (const object::SymbolRef& symbol : file->symbols()) {
    const StringRef name = checked(symbol.getName());
    StringRef service = name;
    if (!service.consume_front(abi::kServicePrefix)) continue;
    const auto found = services.find(std::string_view(service));
    if (found == services.end()) {
      throw ptx::Error(fmt::format("kernel {} calls the device function {}, which is not defined",
                                   kernel, service.str()));
    }
    import(name, found->second);
  }
  return imports;
}

}  // namespace

LoadedObject::LoadedObject(std::string object, const std::string& kernel, const Services& services,
                           bool debuggable)
    : object_(std::move(object)) {
  static std::atomic<unsigned> libraries = 0;
  orc::LLJIT& jit = debuggable ? debug_linker() : linker();
  orc::SymbolMap imports = imports_of(jit, object_, kernel, services);
  library_ = &checked(jit.createJITDylib(std::to_string(libraries++)));
  check(library_->define(orc::absoluteSymbols(std::move(imports))));
  check(jit.addObjectFile(*library_, MemoryBuffer::getMemBufferCopy(object_, kernel)));
  block_function_ = checked(jit.lookup(*library_, kBlockSymbol)).toPtr<abi::BlockFunction>();
}

LoadedObject::~LoadedObject() {
  consumeError(library_->getExecutionSession().removeJITDylib(*library_));
}

std::optional<SourceLine> LoadedObject::source_line(const void* instruction) const {
  const auto file = parse(object_);
  for (const object::SymbolRef& symbol : file->symbols()) {
    if (checked(symbol.getName()) != kBlockSymbol) continue;
    const object::SectionRef section = *checked(symbol.getSection());
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(instruction) -
                                 reinterpret_cast<std::uintptr_t>(block_function_) +
                                 checked(symbol.getValue());
    if (offset >= section.getSize()) break;
    const auto info = DWARFContext::create(*file)->getLineInfoForAddress(
        {offset, section.getIndex()}, {DILineInfoSpecifier::FileLineInfoKind::RawValue});
    if (info && info->Line != 0) return SourceLine{info->FileName, info->Line};
  }
  return std::nullopt;
}

}  // namespace anywarp::jit
