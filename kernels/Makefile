# Builds this folder alone, with a C and a C++ compiler. CUDA and OpenBLAS are used if found.
#   make            BUILD/paddock-kernels
#   make check      the tests; those of a GPU are skipped without one
#   make check-gpu  the kernels' tests on a GPU, which must be there; check-cpu is the same on the CPU
# NVCC= builds without CUDA, and BLAS_LIBS= without OpenBLAS. CUDA_ARCHITECTURES=90 in the
# environment builds for that GPU alone.

BUILD ?= build
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
BLAS_LIBS ?= $(shell pkg-config --libs openblas 2>/dev/null)
WARNINGS ?= -Wall -Wextra -Wconversion -Werror

includes := -I. -Iinclude
objects = $(patsubst %,$(BUILD)/%.o,$(1))

core := $(filter-out dense/blas%,$(wildcard base/*.c calibrate/*.c cost/*.c dense/*.c fit/*.c mf/*.c))
support := $(call objects,$(addprefix tests/,call_check.c call_reference.c check.c mlp_problem.c \
  reference.c replay.c))
fibres := $(call objects,$(wildcard tests/fibres/*.cpp))
libs := $(BLAS_LIBS) -lm -pthread
tests := calls calls-fibres cost dense dense-fibres factorisation fit guards-fibres missing_gpu \
  plans schedules schedules-fibres sustained
device_tests := dense calls schedules

ifeq ($(BLAS_LIBS),)
core += dense/blas_absent.c
else
core += dense/blas.c dense/blas_attention.c dense/blas_mlp.c
includes += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags openblas))
tests += calibration learner
endif
core := $(call objects,$(core))

# Empty without an nvcc that works.
architectures := $(if $(NVCC),$(shell cuda/architectures.sh $(NVCC)))

ifeq ($(architectures),)
gpu := $(call objects,cuda/absent.c)
else
gpu := $(call objects,$(wildcard cuda/*.cu))
toolkit := $(dir $(realpath $(shell command -v $(NVCC))))..
gpu_libs := $(foreach dir,lib64 lib,-L$(toolkit)/$(dir) -Wl,-rpath,$(toolkit)/$(dir)) \
  -lcublas -lcublasLt -lcudart_static -ldl -lrt
tests += curand
endif

.PHONY: all check check-cpu check-gpu clean device-tests
.SECONDARY:

all: $(BUILD)/paddock-kernels

# A test exits with 77 when its device is missing.
check: $(addprefix $(BUILD)/test-,$(tests))
	@set -e; run() { echo "# $$*"; $(BUILD)/test-"$$@" || [ $$? = 77 ]; }; \
	for test in $(filter-out %-fibres,$(tests)); do run $$test cpu; done; \
	for test in $(filter %-fibres,$(tests)); do run $$test fibres; done; \
	for test in $(device_tests); do run $$test gpu; done

device-tests: $(addprefix $(BUILD)/test-,$(device_tests))

# Each test runs whatever became of the last.
check-cpu check-gpu: check-%: device-tests
	@status=0; for test in $(device_tests); do echo "# $$test $*"; \
	$(BUILD)/test-$$test $* || { echo "# $$test failed with status $$?"; status=1; }; done; \
	exit $$status

clean:
	rm -rf $(BUILD)

$(BUILD)/paddock-kernels: $(call objects,$(wildcard bench/*.c)) $(core) $(gpu)
	$(CXX) $(LDFLAGS) $^ $(gpu_libs) $(libs) -o $@

$(BUILD)/test-curand: $(BUILD)/tests/curand.cu.o $(support) $(core)
	$(CXX) $(LDFLAGS) $^ $(gpu_libs) $(libs) -o $@

$(BUILD)/test-%-fibres: $(BUILD)/tests/%.c.o $(support) $(core) $(fibres)
	$(CXX) $(LDFLAGS) $^ $(libs) -o $@

$(BUILD)/test-%: $(BUILD)/tests/%.c.o $(support) $(core) $(gpu)
	$(CXX) $(LDFLAGS) $^ $(gpu_libs) $(libs) -o $@

$(BUILD)/%.c.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=c17 -O3 -D_GNU_SOURCE -ffp-contract=off -fno-math-errno $(WARNINGS) $(includes) \
	  $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.cpp.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 $(WARNINGS) -Itests/fibres $(includes) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.cu.o: %.cu cuda/nvcc.options
	@mkdir -p $(@D)
	$(NVCC) --options-file cuda/nvcc.options $(architectures) -I. -Iinclude \
	  -MD -MP -MF $(@:.o=.d) -c $< -o $@

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
