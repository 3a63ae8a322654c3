//! A *run* is instructions that often follow each other, and so share a dispatch. Only the last may jump.
//!
//! The first one's opcode is replaced by the run's, and the others stay as they are, so a jump can still land among
//! them. `Add.b` is an `Add` whose operand `b` is the register that the instruction before it has written: knowing that,
//! the compiler passes the value on in a register of the processor, rather than through memory.

use crate::instructions::{Instruction, Opcode};

/// Gives the operand that must be the previous result.
type Link = fn(&Instruction) -> u16;

pub(crate) struct Run {
    pub opcode: Opcode,
    pub rest: &'static [(Opcode, Option<Link>)],
}

impl Run {
    /// What it saves if these instructions start with it. A dispatch counts twice as much as a link.
    fn gain(&self, instructions: &[Instruction]) -> Option<usize> {
        let pairs = instructions.get(..=self.rest.len())?.windows(2);
        let gains = pairs.zip(self.rest).map(|(pair, &(opcode, link))| {
            let fits = pair[1].opcode == opcode && link.is_none_or(|operand| operand(&pair[1]) == pair[0].a);
            fits.then_some(2 + usize::from(link.is_some()))
        });
        gains.sum()
    }
}

/// Starts at each of these consecutive instructions the run that saves the most from there to their end.
pub(crate) fn fuse(instructions: &mut [Instruction]) {
    for index in 1..instructions.len() {
        let (previous, next) = (instructions[index - 1].a, &mut instructions[index]);
        if is_commutative(next.opcode) && next.c == previous {
            (next.b, next.c) = (next.c, next.b);
        }
    }
    let mut best = vec![(0, None); instructions.len() + 1];
    for (index, instruction) in instructions.iter().enumerate().rev() {
        best[index].0 = best[index + 1].0;
        for run in instruction.opcode.runs() {
            let total = run.gain(&instructions[index..]).map(|gain| gain + best[index + 1 + run.rest.len()].0);
            if let Some(total) =
                total.filter(|&total| total > best[index].0 || total == best[index].0 && best[index].1.is_none())
            {
                best[index] = (total, Some(run.opcode));
            }
        }
    }
    for (instruction, (_, run)) in instructions.iter_mut().zip(best) {
        instruction.opcode = run.unwrap_or(instruction.opcode);
    }
}

fn is_commutative(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Add32 | Mul32 | Add64 | Mul64 | AddFloat | MulFloat | AddDouble | MulDouble)
}

/// Calls a macro with its arguments, and then the runs by their first instruction.
macro_rules! with_runs {
    ($macro:ident $($arguments:tt)*) => {
        $macro! {
            $($arguments)*
            Load32 {
                LoadAddFloat: AddFloat.b,
                LoadSubFloat: SubFloat.b,
                LoadSubFromFloat: SubFloat.c,
                LoadMulFloat: MulFloat.b,
                FieldDifferenceFloat: Load32 SubFloat.c,
                AddToFieldFloat: AddFloat.b Store32.a,
                SubFromFieldFloat: SubFloat.b Store32.a,
                LoadVector: Load32 Load32,
                LoadAndMulVector: Load32 Load32 MulFloat MulFloat MulFloat,
                LoadAndAddVector: Load32 Load32 AddFloat AddFloat AddFloat,
                LoadAndSubVector: Load32 Load32 SubFloat SubFloat SubFloat,
                TwoLoads32: Load32,
                AddSmallToField: Add32Small.b Store32.a,
                AddToField32: Add32.b Store32.a,
                LoadAdd32: Add32.b,
                Copy32: Store32.a,
                IfFieldSet: IfNotZero.a,
                IfFieldClear: IfZero.a,
                IfFieldIs: IfEqualSmall.a,
                IfFieldIsNot: IfNotEqualSmall.a,
                LoadIfLess: IfLessInt,
                LoadIfAtMost: IfAtMostInt,
                LoadIfLessUnsigned: IfLessUnsigned,
            }
            Load64 {
                LoadAddDouble: AddDouble.b,
                LoadSubDouble: SubDouble.b,
                LoadSubFromDouble: SubDouble.c,
                LoadMulDouble: MulDouble.b,
                FieldDifferenceDouble: Load64 SubDouble.c,
                AddToFieldDouble: AddDouble.b Store64.a,
                SubFromFieldDouble: SubDouble.b Store64.a,
                TwoLoads64: Load64,
                FieldElement32: GetElement32.b,
                FieldElement64: GetElement64.b,
                SetFieldElement32: SetElement32.b,
                FieldOfField32: RequireAndLoad32.b,
                FieldOfField64: RequireAndLoad64.b,
                LoadAndRetain: Retain.b,
                LoadRetainAndRequire: Retain.b Require.a,
                LoadAndRequire: Require.a,
                ExchangeAndRelease: Store64 Release,
                Copy64: Store64.a,
                IfHandleNull: IfZero.a,
            }
            Store32 {
                StoreVector: Store32 Store32,
                TwoStores32: Store32,
            }
            RequireAndLoad32 {
                RequireAndLoadVector: Load32 Load32,
                LengthIfLess: IfLessUnsigned,
                LengthIfAtMost: IfAtMostUnsigned,
                RequireAndLoadIfAtMost: IfAtMostInt,
            }
            Charge {
                NextWhileLess: Add32Small IfLessInt,
                NextWhileAtMost: Add32Small IfAtMostInt,
                NextWhileLessUnsigned: Add32Small IfLessUnsigned,
                NextWhileLessSmall: Add32Small IfLessSmall,
                NextWhileAtMostSmall: Add32Small IfAtMostSmall,
                NextWhileAtLeastSmall: Add32Small IfAtLeastSmall,
                NextWhileLessThanField: Add32Small Load32 IfLessInt,
                NextInArray: Add32Small Load32 IfLessUnsigned,
                NextInFieldArray: Add32Small Load64 RequireAndLoad32.b IfLessUnsigned,
                ChargeAndAddSmall: Add32Small,
                ChargeAndAdd: Add32,
                StrideWhileLess: Add32 IfLessInt,
                StrideWhileAtMost: Add32 IfAtMostInt,
            }
            Move {
                TwoMoves: Move,
                MoveAndJump: Jump,
            }
            Small {
                SmallAndJump: Jump,
                TwoSmalls: Small,
                StoreSmall: Store32.a,
                ReturnSmall: ReturnOne,
                ConstantUnlessLessFloat: UnlessLessFloat,
                ConstantIfLessFloat: IfLessFloat,
                ConstantMulFloat: MulFloat.b,
            }
            Wide {
                Global32: Load32.b,
                Global64: Load64.b,
                NewOfClass: New.b,
            }
            Store64 {
                TwoStores64: Store64,
            }
            Add32Small {
                AddSmallAndStore: Store32.a,
                AddSmallAndCall: Call,
                AddSmallIfLess: IfLessInt,
                AddSmallIfAtMost: IfAtMostInt,
            }
            Add32 {
                AddAndStore: Store32.a,
                AddAdd32: Add32.b,
                AddAndElement: GetElement32.c,
                AddIfLessSmall: IfLessSmall.a,
            }
            Sub32 {
                SubAndStore: Store32.a,
            }
            Mul32 {
                MulAdd32: Add32.b,
            }
            GetElement64 {
                FieldOfElement32: RequireAndLoad32.b,
                FieldOfElement64: RequireAndLoad64.b,
                ElementOfElement32: GetElement32.b,
                ElementAndRetain: Retain.b,
                ElementRetainAndRequire: Retain.b Require.a,
            }
            Retain {
                RetainAndRequire: Require.a,
                AssignHandle: Load64 Store64 Release,
                RetainAndReturn: ReturnOne,
                RetainAndCallHost: CallHost,
            }
            Release {
                TwoReleases: Release,
                ReleaseAndReturn: ReturnOne,
                ReleaseAndCharge: Charge Add32Small,
            }
            Append {
                Push32: Store32.b,
                PushCounted: Load64.b Store64 Release,
                PushRetained: Retain Load64 Store64 Release,
            }
            Bound {
                CellIndex: Bound Mul32 Add32.b,
                Cell32: Bound Mul32 Add32.b Load64 GetElement32.b,
            }
            StringEquals {
                IfStringsEqual: IfNotZero.a,
                UnlessStringsEqual: IfZero.a,
            }
            Method {
                CallMethod: CallIndirect,
            }
            InterfaceMethod {
                CallInterfaceMethod: CallIndirect,
            }
            RemInt64 {
                RemAndTruncate: Truncate.b,
            }
            IntToInt64 {
                WidenAndAdd: Add64.b,
            }
            Enter {
                EnterIfLessSmall: IfLessSmall,
                EnterAndLoad32: Load32,
                EnterAndLoad64: Load64,
                EnterAndGlobal64: Wide Load64.b,
            }
            Element {
                ElementAndLoad32: Load32.b,
                AddToElement: Load32.b Add32.b Store32.a,
            }
            GetElement32 {
                IfElementSet: IfNotZero.a,
                IfElementClear: IfZero.a,
            }
            RequireBound {
                OpenDelegate: Load64 Load64 IfZero,
            }
            Require {
                RequireAndCallMethod: Method CallIndirect,
                RequireAndCallInterface: InterfaceMethod CallIndirect,
            }
            NegateFloat {
                NegateVector: NegateFloat NegateFloat,
            }
            IntToDouble {
                ScaleIntDouble: MulDouble.b,
            }
            MulFloat {
                MulAddFloat: AddFloat.b,
                MulSubFloat: SubFloat.b,
                MulSubFromFloat: SubFloat.c,
                MulMulFloat: MulFloat.b,
                TwoMulsFloat: MulFloat,
                MulMulAddFloat: MulFloat.b AddFloat.b,
                SumOfTwoProductsFloat: MulFloat AddFloat.b,
                SumOfThreeProductsFloat: MulFloat AddFloat.b MulFloat AddFloat.b,
                AddProductToFieldFloat: Load32 AddFloat.b Store32.a,
                SubProductFromFieldFloat: Load32 SubFloat.b Store32.a,
                MulVector: MulFloat MulFloat,
                MulAddVector: MulFloat MulFloat AddFloat AddFloat AddFloat,
                MulSubVector: MulFloat MulFloat SubFloat SubFloat SubFloat,
                Dot: MulFloat MulFloat AddFloat AddFloat.b,
                Length: MulFloat MulFloat AddFloat AddFloat.b SqrtFloat.b,
            }
            AddFloat {
                AddAddFloat: AddFloat.b,
                AddMulFloat: MulFloat.b,
                TwoAddsFloat: AddFloat,
                AddStoreFloat: Store32.a,
                AddUnlessLessFloat: UnlessLessFloat,
                AddVector: AddFloat AddFloat,
                AddAndStoreVector: AddFloat AddFloat Store32 Store32 Store32,
            }
            SubFloat {
                SubAddFloat: AddFloat.b,
                SubMulFloat: MulFloat.b,
                TwoSubsFloat: SubFloat,
                SubStoreFloat: Store32.a,
                SubVector: SubFloat SubFloat,
            }
            MulDouble {
                MulAddDouble: AddDouble.b,
                MulSubDouble: SubDouble.b,
                MulSubFromDouble: SubDouble.c,
                MulMulDouble: MulDouble.b,
                TwoMulsDouble: MulDouble,
                MulMulAddDouble: MulDouble.b AddDouble.b,
                SumOfTwoProductsDouble: MulDouble AddDouble.b,
                SumOfThreeProductsDouble: MulDouble AddDouble.b MulDouble AddDouble.b,
                AddProductToFieldDouble: Load64 AddDouble.b Store64.a,
                SubProductFromFieldDouble: Load64 SubDouble.b Store64.a,
            }
            AddDouble {
                AddAddDouble: AddDouble.b,
                AddMulDouble: MulDouble.b,
                TwoAddsDouble: AddDouble,
                AddStoreDouble: Store64.a,
                AddUnlessLessDouble: UnlessLessDouble,
            }
            SubDouble {
                SubAddDouble: AddDouble.b,
                SubMulDouble: MulDouble.b,
                TwoSubsDouble: SubDouble,
                SubStoreDouble: Store64.a,
            }
        }
    };
}
pub(crate) use with_runs;
