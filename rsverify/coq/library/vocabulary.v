Definition whole (x : R) : Prop := exists n : Z, x = IZR n.

Definition floor (x : R) : R := IZR (Int_part x).

Definition ceil (x : R) : R := - floor (- x).

Definition sign (x : R) : R := if Rlt_dec 0 x then 1 else if Rlt_dec x 0 then -1 else 0.

(* x to the power y. Coq's own Rpower is right only for x > 0. *)
Definition power (x y : R) : R :=
  if Req_EM_T (floor y) y then powerRZ x (Int_part y) else if Rlt_dec 0 x then Rpower x y else 0.

Definition has_power (x y : R) : Prop := 0 < x \/ (x = 0 /\ 0 <= y) \/ (x < 0 /\ whole y).

Definition relent (p q : R) : R := if Req_EM_T p 0 then 0 else p * ln (p / q).

Definition for_large (P : R -> Prop) : Prop := exists start, forall x, start < x -> P x.

Definition tends (f : R -> R) (limit : R) : Prop :=
  forall margin, 0 < margin -> for_large (fun x => Rabs (f x - limit) < margin).
