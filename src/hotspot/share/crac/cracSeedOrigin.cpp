// SPDX-License-Identifier: GPL-2.0-only

#include "classfile/classLoaderData.hpp"
#include "crac/cracAsserts.hpp"
#include "crac/cracSeedOrigin.hpp"
#include "crac_protocol.h"
#include "interpreter/bytecode.inline.hpp"
#include "interpreter/bytecodeStream.hpp"
#include "memory/resourceArea.hpp"
#include "oops/method.inline.hpp"
#include "runtime/handles.inline.hpp"
#include "runtime/signature.hpp"
#include "runtime/vframe.inline.hpp"
#include "utilities/growableArray.hpp"

// What a call adds to the origin of its operands. The result of any other call has nothing to do with them.
static const struct {
  const char* holder;
  const char* name_start;
  int origin;
} known_calls[] = {
  { "java/lang/System",                       "nanoTime",          CRAC_SEED_FRESH },
  { "java/lang/System",                       "currentTimeMillis", CRAC_SEED_FRESH },
  { "java/time/Instant",                      "now",               CRAC_SEED_FRESH },
  { "java/lang/Math",                         "random",            CRAC_SEED_FRESH },
  { "java/util/UUID",                         "randomUUID",        CRAC_SEED_FRESH },
  { "java/util/concurrent/ThreadLocalRandom", "next",              CRAC_SEED_FRESH },
  { "java/security/SecureRandom",             "getSeed",           CRAC_SEED_FRESH },
  { "java/security/SecureRandom",             "generateSeed",      CRAC_SEED_FRESH },
  { "java/security/SecureRandom",             "next",              CRAC_SEED_SECURE },
  { "java/time/Instant",                      "toEpochMilli",      CRAC_SEED_UNKNOWN },
  { "java/time/Instant",                      "getNano",           CRAC_SEED_UNKNOWN },
  { "java/util/UUID",                         "get",               CRAC_SEED_UNKNOWN },
  { "java/util/UUID",                         "hashCode",          CRAC_SEED_UNKNOWN },
  { "java/lang/Long",                         "hashCode",          CRAC_SEED_UNKNOWN },
  { "java/lang/Long",                         "r",                 CRAC_SEED_UNKNOWN },  // reverse and rotate
  { "java/lang/Math",                         "abs",               CRAC_SEED_UNKNOWN },
  { "java/lang/Double",                       "doubleTo",          CRAC_SEED_UNKNOWN },
};

// How many local variables a seed is followed through.
static const int max_depth = 3;

// A method's instructions, which it reads backward from the one that takes a value.
class SeedExpressions : public StackObj {
  struct Instruction {
    int bci;
    Bytecodes::Code code;
    int local;  // that it loads or stores, or -1
  };

  // What an instruction does to the operand stack, in slots.
  struct Effect {
    int net;
    int origin;
    int unrelated_operands;  // all of its operands, if its result does not vary with them
  };

  const methodHandle _method;
  GrowableArray<Instruction> _instructions;
  GrowableArray<int> _joins;

  static bool is_load(Bytecodes::Code code)  { return code >= Bytecodes::_iload && code <= Bytecodes::_aload_3; }
  static bool is_store(Bytecodes::Code code) { return code >= Bytecodes::_istore && code <= Bytecodes::_astore_3; }
  static bool is_literal(Bytecodes::Code code) { return code >= Bytecodes::_iconst_m1 && code <= Bytecodes::_ldc2_w; }

  static int local_of(const BytecodeStream& stream) {
    const Bytecodes::Code code = stream.code();
    if (!is_load(code) && !is_store(code)) {
      return -1;
    }
    // Each of the five types has four instructions that imply their variable.
    const int implied = code - (is_load(code) ? Bytecodes::_iload_0 : Bytecodes::_istore_0);
    return implied >= 0 ? implied % 4 : stream.get_index();
  }

  Effect effect_of_call(int bci) const {
    const Bytecode_invoke call(_method, bci);
    const int operands = call.size_of_parameters();
    const int net = type2size[call.result_type()] - operands;
    if (!call.is_invokedynamic()) {
      for (const auto& known : known_calls) {
        if (call.klass()->equals(known.holder) && call.name()->starts_with(known.name_start)) {
          return { net, known.origin, 0 };
        }
      }
    }
    return { net, CRAC_SEED_UNKNOWN, operands };
  }

  // A store to a variable with no other, or -1.
  int only_store(int local) const {
    int found = -1;
    for (int i = 0; local >= _method->size_of_parameters() && i < _instructions.length(); i++) {
      if (is_store(_instructions.at(i).code) && _instructions.at(i).local == local) {
        if (found >= 0) {
          return -1;
        }
        found = i;
      }
    }
    return found;
  }

  Effect effect_of(const Instruction& instruction, int depth) const {
    const Bytecodes::Code code = instruction.code;
    if (Bytecodes::is_invoke(code)) {
      return effect_of_call(instruction.bci);
    }
    if (code == Bytecodes::_getfield || code == Bytecodes::_getstatic) {
      const int operands = code == Bytecodes::_getfield ? 1 : 0;
      // The instruction may have been rewritten, which Bytecode_field::signature does not expect.
      const int index = Bytecode_field(_method, instruction.bci).index();
      const BasicType type = Signature::basic_type(_method->constants()->signature_ref_at(index, code));
      return { type2size[type] - operands, CRAC_SEED_UNKNOWN, operands };
    }
    const int net = Bytecodes::depth(code);
    const int store = is_load(code) && depth < max_depth ? only_store(instruction.local) : -1;
    if (store >= 0) {
      return { net, origin_of_operand(store, net, depth + 1), 0 };
    }
    // A clock that is rounded, as to the day, is meant to give the same seed in many processes.
    if (code == Bytecodes::_ldiv || code == Bytecodes::_lshr || code == Bytecodes::_lushr) {
      return { net, CRAC_SEED_UNKNOWN, type2size[T_LONG] - net };
    }
    const bool reads_array = code >= Bytecodes::_iaload && code <= Bytecodes::_saload;
    return { net, CRAC_SEED_UNKNOWN, reads_array ? 2 : 0 };
  }

  // Of the value with so many slots that is on top of the stack when an instruction begins.
  int origin_of_operand(int index, int slots, int depth) const {
    int origin = CRAC_SEED_UNKNOWN;
    // The slots that earlier instructions have yet to account for, and how many of those are the value's.
    int open = slots;
    int related = slots;
    for (int i = index - 1; open > 0; i--) {
      const bool is_one_of_several = i < 0 || _joins.contains(_instructions.at(i + 1).bci);
      if (is_one_of_several || _instructions.at(i).code == Bytecodes::_putfield || _instructions.at(i).code == Bytecodes::_putstatic) {
        return CRAC_SEED_UNKNOWN;
      }
      const Effect effect = effect_of(_instructions.at(i), depth);
      const bool counts = open <= related;
      open -= effect.net;
      if (counts) {
        origin = MAX2(origin, effect.origin);
        related = open - effect.unrelated_operands;
      }
    }
    return origin;
  }

public:
  explicit SeedExpressions(const methodHandle& method) : _method(method) {
    for (BytecodeStream stream(method); stream.next() >= 0; ) {
      _instructions.append({ stream.bci(), stream.code(), local_of(stream) });
      if (stream.code() == Bytecodes::_goto || stream.code() == Bytecodes::_goto_w) {
        _joins.append(stream.code() == Bytecodes::_goto ? stream.dest() : stream.dest_w());
      }
    }
  }

  int origin_of_last_argument(int bci) const {
    const int index = _instructions.find_if([&](const Instruction& each) { return each.bci == bci; });
    if (index < 1 || !Bytecodes::is_invoke(_instructions.at(index).code)) {
      return CRAC_SEED_UNKNOWN;
    }
    if (is_literal(_instructions.at(index - 1).code) && !_joins.contains(bci)) {
      return CRAC_SEED_LITERAL;
    }
    const Symbol* const signature = Bytecode_invoke(_method, bci).signature();
    if (signature->index_of_at(0, "J)", 2) >= 0) {
      return origin_of_operand(index, type2size[T_LONG], 0);
    }
    return signature->index_of_at(0, "[B)", 3) >= 0 ? origin_of_operand(index, type2size[T_ARRAY], 0) : CRAC_SEED_UNKNOWN;
  }
};

int CracSeedOrigin::of_caller(JavaThread* current) {
  assert_java_thread_in_vm();
  ResourceMark rm(current);
  for (vframeStream frames(current); !frames.at_end(); frames.next()) {
    const ClassLoaderData* const loader = frames.method()->method_holder()->class_loader_data();
    if (!loader->is_boot_class_loader_data() && !loader->is_platform_class_loader_data()) {
      const methodHandle method(current, frames.method());
      return method->is_native() ? CRAC_SEED_UNKNOWN : SeedExpressions(method).origin_of_last_argument(frames.bci());
    }
  }
  return CRAC_SEED_UNKNOWN;
}
