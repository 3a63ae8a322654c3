final class Sealed {}
class Open {}
class Other {}
interface Named {}
class A : Sealed {} // error: is `final`
class B : Open, Other {} // error: only inherit from one class
class C : C {} // error: inherit from itself
class D : string {} // error: not a script class
interface E : Open {} // error: only extend other interfaces
abstract final class F {} // error: both `abstract` and `final`
