// The five classes that only hold properties.
#include <stdexcept>

#include "client-lib/hipblaslt/ext/instance.h"

namespace
{

constexpr auto UNSET_SCALE_MODE =
    static_cast<hipblasLtMatmulMatrixScale_t>(1000); // no mode's number

// A null pointer stands for the defaults, so an object stays usable after it has been moved from.
template <typename Properties> const Properties &readable(const std::unique_ptr<Properties> &pimpl)
{
    static constexpr Properties defaults = {};

    return pimpl ? *pimpl : defaults;
}

template <typename Properties> Properties &writable(std::unique_ptr<Properties> &pimpl)
{
    if (!pimpl)
        pimpl.reset(new Properties());
    return *pimpl;
}

hipblasLtMatmulMatrixScale_t supported(hipblasLtMatmulMatrixScale_t mode, const char *name)
{
    gemmd_scale_mode unused;

    if (mode == UNSET_SCALE_MODE)
        throw std::invalid_argument(std::string(name) + " has no scaling type");
    if (!(*name == 'A' && int4_mode_of(mode)) &&
        translate_scale_mode(name, mode, &unused) != GEMMD_OK)
        throw std::invalid_argument(gemmd_last_error());
    return mode;
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, performance-noexcept-move-constructor)
#define DEFINE_LIFETIME(Class)                        \
    Class::Class() = default;                         \
    Class::~Class() = default;                        \
    Class::Class(Class &&other) = default;            \
    Class &Class::operator=(Class &&other) = default; \
    Class::Class(const Class &other)                  \
    {                                                 \
        writable(pimpl) = readable(other.pimpl);      \
    }                                                 \
    Class &Class::operator=(const Class &other)       \
    {                                                 \
        if (this != &other)                           \
            writable(pimpl) = readable(other.pimpl);  \
        return *this;                                 \
    }

#define DEFINE_SETTER(Class, Type, Name) \
    void Class::set##Name(Type value)    \
    {                                    \
        writable(pimpl).Name = value;    \
    }

#define DEFINE_PROPERTY(Class, Type, Name) \
    DEFINE_SETTER(Class, Type, Name)       \
    Type Class::get##Name() const          \
    {                                      \
        return readable(pimpl).Name;       \
    }

namespace hipblaslt_ext
{

class GemmPreference::GemmPreferenceImpl
{
  public:
    size_t MaxWorkspaceBytes;
    hipblasLtStreamKTileSchedulingMode_t StreamKTileSchedulingMode;
    bool UniformSummationOrder;
};

DEFINE_LIFETIME(GemmPreference)
DEFINE_SETTER(GemmPreference, size_t, MaxWorkspaceBytes)
DEFINE_PROPERTY(GemmPreference, hipblasLtStreamKTileSchedulingMode_t, StreamKTileSchedulingMode)
DEFINE_PROPERTY(GemmPreference, bool, UniformSummationOrder)

const size_t GemmPreference::getMaxWorkspaceBytes() const
{
    return readable(pimpl).MaxWorkspaceBytes;
}

class GemmProblemType::GemmProblemTypeImpl
{
  public:
    hipblasOperation_t OpA, OpB;
    hipDataType TypeA, TypeB, TypeC, TypeD;
    hipblasComputeType_t TypeCompute;
    hipblasLtOrder_t OrderA, OrderB;
    hipblasLtInt4Encoding_t Int4EncodingA;
};

DEFINE_LIFETIME(GemmProblemType)
DEFINE_PROPERTY(GemmProblemType, hipblasOperation_t, OpA)
DEFINE_PROPERTY(GemmProblemType, hipblasOperation_t, OpB)
DEFINE_PROPERTY(GemmProblemType, hipDataType, TypeA)
DEFINE_PROPERTY(GemmProblemType, hipDataType, TypeB)
DEFINE_PROPERTY(GemmProblemType, hipDataType, TypeC)
DEFINE_PROPERTY(GemmProblemType, hipDataType, TypeD)
DEFINE_PROPERTY(GemmProblemType, hipblasComputeType_t, TypeCompute)
DEFINE_PROPERTY(GemmProblemType, hipblasLtOrder_t, OrderA)
DEFINE_PROPERTY(GemmProblemType, hipblasLtOrder_t, OrderB)

void GemmProblemType::setInt4EncodingA(hipblasLtInt4Encoding_t value)
{
    if (value != HIPBLASLT_INT4_ENCODING_SIGNED_EXT &&
        value != HIPBLASLT_INT4_ENCODING_UNSIGNED_BIAS8_EXT)
        throw std::invalid_argument("there is no int4 encoding " + std::to_string(value));
    writable(pimpl).Int4EncodingA = value;
}

hipblasLtInt4Encoding_t GemmProblemType::getInt4EncodingA() const
{
    return readable(pimpl).Int4EncodingA;
}

GemmProblemType::GemmProblemType(hipblasOperation_t opA, hipblasOperation_t opB, hipDataType typeA,
                                 hipDataType typeB, hipDataType typeC, hipDataType typeD,
                                 hipblasComputeType_t typeCompute)
{
    writable(pimpl) = {opA,
                       opB,
                       typeA,
                       typeB,
                       typeC,
                       typeD,
                       typeCompute,
                       HIPBLASLT_ORDER_COL,
                       HIPBLASLT_ORDER_COL,
                       HIPBLASLT_INT4_ENCODING_SIGNED_EXT};
}

GemmProblemType::GemmProblemType(const GemmProblemTypeImpl &properties)
{
    *this = properties;
}

GemmProblemType &GemmProblemType::operator=(const GemmProblemTypeImpl &properties)
{
    writable(pimpl) = properties;
    return *this;
}

class GemmEpilogue::GemmEpilogueImpl
{
  public:
    hipblasLtEpilogue_t Mode = HIPBLASLT_EPILOGUE_DEFAULT;
    hipDataType BiasDataType = HIPBLASLT_DATATYPE_INVALID, AuxDataType = HIPBLASLT_DATATYPE_INVALID;
    int AuxLeadingDimension = 0, AuxBatchStride = 0;
    hipblasLtMatmulMatrixScale_t ScalingAType = UNSET_SCALE_MODE, ScalingBType = UNSET_SCALE_MODE;
    float Act0 = 0, Act1 = 0;
};

DEFINE_LIFETIME(GemmEpilogue)
DEFINE_PROPERTY(GemmEpilogue, hipblasLtEpilogue_t, Mode)
DEFINE_PROPERTY(GemmEpilogue, hipDataType, BiasDataType)
DEFINE_PROPERTY(GemmEpilogue, hipDataType, AuxDataType)
DEFINE_PROPERTY(GemmEpilogue, int, AuxLeadingDimension)
DEFINE_PROPERTY(GemmEpilogue, int, AuxBatchStride)
DEFINE_SETTER(GemmEpilogue, float, Act0)
DEFINE_SETTER(GemmEpilogue, float, Act1)

float GemmEpilogue::getAct0()
{
    return readable(pimpl).Act0;
}

float GemmEpilogue::getAct1()
{
    return readable(pimpl).Act1;
}

void GemmEpilogue::setScalingAType(hipblasLtMatmulMatrixScale_t mode)
{
    writable(pimpl).ScalingAType = supported(mode, "A");
}

void GemmEpilogue::setScalingBType(hipblasLtMatmulMatrixScale_t mode)
{
    writable(pimpl).ScalingBType = supported(mode, "B");
}

hipblasLtMatmulMatrixScale_t GemmEpilogue::getScalingAType() const
{
    return supported(readable(pimpl).ScalingAType, "A");
}

hipblasLtMatmulMatrixScale_t GemmEpilogue::getScalingBType() const
{
    return supported(readable(pimpl).ScalingBType, "B");
}

class GemmTuning::GemmTuningImpl
{
  public:
    uint16_t SplitK;
    int16_t Wgm;
};

DEFINE_LIFETIME(GemmTuning)
DEFINE_PROPERTY(GemmTuning, uint16_t, SplitK)
DEFINE_PROPERTY(GemmTuning, int16_t, Wgm)

class GemmInputs::GemmInputsImpl
{
  public:
    const void *A, *B, *C, *D, *Alpha, *Beta, *Bias, *Aux, *AmaxD;
    const void *ScaleA, *ScaleB, *ScaleC, *ScaleD, *ScaleAux, *ScaleAlphaVec;
};

DEFINE_LIFETIME(GemmInputs)
DEFINE_PROPERTY(GemmInputs, const void *, A)
DEFINE_PROPERTY(GemmInputs, const void *, B)
DEFINE_PROPERTY(GemmInputs, const void *, C)
DEFINE_PROPERTY(GemmInputs, const void *, D)
DEFINE_PROPERTY(GemmInputs, const void *, Alpha)
DEFINE_PROPERTY(GemmInputs, const void *, Beta)
DEFINE_PROPERTY(GemmInputs, const void *, Bias)
DEFINE_PROPERTY(GemmInputs, const void *, Aux)
DEFINE_PROPERTY(GemmInputs, const void *, AmaxD)
DEFINE_PROPERTY(GemmInputs, const void *, ScaleA)
DEFINE_PROPERTY(GemmInputs, const void *, ScaleB)
DEFINE_PROPERTY(GemmInputs, const void *, ScaleC)
DEFINE_PROPERTY(GemmInputs, const void *, ScaleD)
DEFINE_PROPERTY(GemmInputs, const void *, ScaleAux)
DEFINE_PROPERTY(GemmInputs, const void *, ScaleAlphaVec)

} // namespace hipblaslt_ext

void gemmd_ext::EpilogueReader::copy(const hipblaslt_ext::GemmEpilogue &epilogue, matmul_desc &desc)
{
    const auto &from = readable(epilogue.pimpl);

    desc.epilogue = static_cast<int32_t>(from.Mode);
    desc.bias_type = static_cast<int32_t>(from.BiasDataType);
    desc.aux_type = static_cast<int32_t>(from.AuxDataType);
    desc.aux_ld = from.AuxLeadingDimension;
    desc.aux_stride = from.AuxBatchStride;
    desc.clamp_min = from.Act0;
    desc.clamp_max = from.Act1;
    if (from.ScalingAType != UNSET_SCALE_MODE)
        desc.scale_a_mode = from.ScalingAType;
    if (from.ScalingBType != UNSET_SCALE_MODE)
        desc.scale_b_mode = from.ScalingBType;
}
// NOLINTEND(bugprone-macro-parentheses, performance-noexcept-move-constructor)
